export interface Failure {
  readonly ok: false;
  /** `rejected` credentials are either invalid or used in a region that the account has not enabled. */
  readonly kind: 'denied' | 'absent' | 'throttled' | 'transient' | 'credentials' | 'rejected' | 'stopped' | 'other';
  /** For people: short, and the same from scan to scan. Code goes by `kind` and `code`. */
  readonly reason: string;
  /** The name of AWS's error or the code of Node's, such as `NoSuchBucket`. Absent where nothing was thrown. */
  readonly code?: string;
}

/** A failed read is a value, so that it hides nothing else. */
export type Read<T> = { readonly ok: true; readonly value: T } | Failure;

export interface Listing<T> {
  readonly items: readonly T[];
  /** Why the listing was not read to its end. */
  readonly failure?: Failure;
}

export function ok<T>(value: T): Read<T> {
  return { ok: true, value };
}

export function failure(kind: Failure['kind'], reason: string): Failure {
  return { ok: false, kind, reason };
}

export function valueOf<T>(read: Read<T> | undefined): T | undefined {
  return read?.ok ? read.value : undefined;
}

/** Whether the next scan will meet the same failure, so that waiting for a better answer is pointless. */
export function isLasting({ kind }: Failure): boolean {
  return kind === 'denied' || kind === 'absent';
}
