# A weekly patch round. Copy to .github/workflows/patch-round.yaml, and fill in the values under `env`.
# The repository's patchwatch.yaml must have the waves `staging` and `prod`.
#
# In the repository's settings, create the environments `staging` and `prod`, and give `prod` required reviewers.
# Without reviewers, GitHub does not wait for an approval.
#
# Create three roles that trust GitHub's OIDC provider, and put their ARNs in variables:
# - PLAN_ROLE, a repository variable, needs only what a scan needs.
# - APPLY_ROLE, a variable of each environment, needs examples/apply-policy.json, access to that wave's clusters, and a
#   maximum session of 6 hours. Let each trust only its own environment: repo:OWNER/REPOSITORY:environment:prod.
name: Patch round

on:
  schedule:
    - cron: '17 7 * * 2'
  workflow_dispatch:

env:
  # The git URL of your copy of eks-patchwatch, and a full commit id that you have reviewed.
  PATCHWATCH_URL: ''
  PATCHWATCH_COMMIT: ''
  AWS_REGION: eu-west-1

permissions: {}

concurrency: patchwatch-round

defaults:
  run:
    shell: bash

jobs:
  # One plan serves both waves, so prod gets the release that staging has already proved, and what was approved.
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false

      - name: Install patchwatch
        run: |
          : "${PATCHWATCH_URL:?Set it at the top of this workflow}" "${PATCHWATCH_COMMIT:?Set it at the top of this workflow}"
          git init --quiet "$RUNNER_TEMP/patchwatch"
          cd "$RUNNER_TEMP/patchwatch"
          git fetch --quiet --depth 1 -- "$PATCHWATCH_URL" "$PATCHWATCH_COMMIT"
          git checkout --quiet FETCH_HEAD
          npm ci --ignore-scripts
          npm run build
          mkdir "$RUNNER_TEMP/round"
          cp -R dist/cli "$RUNNER_TEMP/round/cli"

      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: ${{ env.AWS_REGION }}

      - name: Plan
        run: |
          # Exit code 3 means that part of the fleet could not be read, which the summary says.
          node "$RUNNER_TEMP/round/cli/patchwatch.mjs" plan --out "$RUNNER_TEMP/round/plan.json" --format markdown \
            >> "$GITHUB_STEP_SUMMARY" || [ $? -eq 3 ]

      - uses: actions/upload-artifact@v4
        with:
          name: round
          path: ${{ runner.temp }}/round
          retention-days: 7

  staging:
    needs: plan
    environment: staging
    runs-on: ubuntu-latest
    timeout-minutes: 350
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false

      - uses: actions/download-artifact@v5
        with:
          name: round

      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.APPLY_ROLE }}
          role-duration-seconds: 21600
          aws-region: ${{ env.AWS_REGION }}

      # With exec, a cancelled job's signal reaches patchwatch, which then says what is still running.
      - name: Apply
        run: exec node cli/patchwatch.mjs apply plan.json --wave staging --yes

  # Runs only if every group of staging reached its target, and a reviewer then approves.
  prod:
    needs: staging
    environment: prod
    runs-on: ubuntu-latest
    timeout-minutes: 350
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false

      - uses: actions/download-artifact@v5
        with:
          name: round

      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.APPLY_ROLE }}
          role-duration-seconds: 21600
          aws-region: ${{ env.AWS_REGION }}

      - name: Apply
        run: exec node cli/patchwatch.mjs apply plan.json --wave prod --yes
