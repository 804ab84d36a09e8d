/** Where a URL, a key or a signing secret is stored. */
export interface StoredAt {
  readonly store: 'parameter' | 'secret';
  readonly id: string;
}

/** A route, as the stack's summary describes it. */
export type RouteSummary = {
  readonly name: string;
  /** It matches everything, and so is offered the alarms. */
  readonly alarms?: boolean;
} & (
  | (StoredAt & { readonly type: 'slack' | 'teams' | 'pagerduty' | 'webhook'; readonly signing?: StoredAt })
  | { readonly type: 'email'; readonly address: string; readonly topicArn: string }
);
