/** How reports and messages name an account. */

/** `acme-prod (111122223333)`, or the id alone. */
export function accountLabel(id: string, name: string | undefined): string {
  return name === undefined ? id : `${name} (${id})`;
}
