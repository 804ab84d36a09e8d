/** Kubernetes' resource quantities, such as `1.5`, `250m`, `2Gi` and `12e6`. */
import { refuse, word } from './fields';

const QUANTITY = /^\+?(\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+)|([KMGTPE])i|([numkMGTPE]))?$/;
const POWERS_OF_TEN: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** In the scheduler's units, and rounded up as it does: millicores for `cpu`, and whole ones for all else. */
export function quantity(resource: string, value: unknown): number {
  const [, digits, exponent, binary, decimal = ''] =
    QUANTITY.exec(word(value).trim()) ?? refuse(value, 'a quantity such as 250m or 2Gi');
  const power = (exponent ? Number(exponent) : (POWERS_OF_TEN[decimal] ?? 0)) + (resource === 'cpu' ? 3 : 0);
  // Multiplying by the power of ten would make 1.1 CPU a hair over 1100m.
  return Math.ceil(Number(`${digits ?? ''}e${power}`) * (binary ? 1024 ** ('KMGTPE'.indexOf(binary) + 1) : 1));
}
