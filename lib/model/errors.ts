/** Bad usage, configuration, input or credentials. Its message names the cause and the fix, and is shown as it is. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

/** Nothing could be checked, though the usage, configuration and credentials may be right. */
export class UncheckedError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
