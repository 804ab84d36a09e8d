# yaml-language-server: $schema=../patchwatch.schema.json
# Copy this file beside cdk.json and keep what you need: every key is optional. See docs/configuration.md.

regions: [eu-west-1, us-east-1] # or: all
accountName: acme-prod
alarmEmail: ops@example.com # nothing else survives a dead webhook

# accounts: all # or a list of ids, each with the role of docs/member-role.md

# routes: # tried before Slack's; see docs/routes.md
#   - { name: pager, type: pagerduty, parameter: /patchwatch/pagerduty, match: { severity: critical }, continue: true }

slack:
  webhookParameter: /patchwatch/slack-webhook # the name of an SSM SecureString, never the URL
  routes:
    - name: payments
      match: { tags: { team: payments } }
      webhookParameter: /patchwatch/slack-payments

fixStyle: cli # or iac, where Terraform or eksctl owns the node groups
amiTopic: { subscribe: try }
announceReleases: true
scanEveryHours: 6

policy:
  warnAfterDays: 30
  criticalAfterDays: 60
  supportWarnDays: 90

rollout: # prod gets a release once staging has been healthy on it for 3 days; see docs/plan.md
  waves:
    - { name: staging, match: { tags: { env: [dev, staging] } }, soakDays: 3 }
    - { name: prod } # with no match, it takes the rest

cveWatch: # urgent for you, even if not exploited or rated Critical
  - CVE-2025-15281
  - { id: CVE-2026-31431, fixedIn: v20260505 } # for the hours before the feeds know

overrides:
  - match: { tags: { env: dev } }
    warnAfterDays: 90
    criticalAfterDays: 180

snoozes:
  - match: { cluster: legacy-*, check: ami-behind }
    until: 2027-02-01
    reason: Replaced in January
