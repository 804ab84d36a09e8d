export type {
  AmiTopicSettings,
  CveWatchSettings,
  DestinationRouteSettings,
  DrainPreflightSettings,
  FeedSettings,
  Match,
  OverrideSettings,
  Pattern,
  PolicySettings,
  RouteSettings,
  Settings,
  SlackSettings,
  SnoozeSettings,
  WebhookSettings,
} from './config/settings';
export { HealthForwarderStack, type HealthForwarderStackProps } from './infra/health';
export { MemberRoleStack, type MemberRoleStackProps } from './infra/member-role';
export { PatchWatch, type PatchWatchProps } from './infra/patchwatch';
export type { Alert } from './model/alert';
