export const pager = (fields = {}) => ({
  name: 'pager',
  type: 'pagerduty' as const,
  parameter: '/pager',
  endpoint: 'http://127.0.0.1:9/v2/enqueue',
  continue: true,
  ...fields,
});

export const eventsOf = (alerts) => alerts.flatMap((alert) => alert.incidents?.events ?? []);
export const actionsOf = (alerts) => eventsOf(alerts).map(({ action }) => action);
