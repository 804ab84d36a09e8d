import * as z from 'zod';
import { isRecord } from '../model/collections';
import { childShape, sectionOf, settingsShape } from './shape';

function words(value: unknown): unknown[] {
  return [value].flat().flatMap((item) => (typeof item === 'string' ? item.split(/[\s,]+/).filter(Boolean) : [item]));
}

function coerce(value: unknown, shape: z.core.$ZodType | undefined, key?: string): unknown {
  if (shape === undefined) return value;
  if (key === 'checks' || key === 'excludeAccounts') return words(value);
  if (key === 'regions' || key === 'accounts') {
    const list = words(value);
    return list.length === 1 && /^all$/i.test(String(list[0])) ? 'all' : list;
  }
  if (key === 'fixedIn' && typeof value === 'string' && value.includes(',')) return words(value);
  if (key === 'cveWatch' && typeof value === 'string') return words(value);
  if (shape instanceof z.ZodArray) {
    return [value].flat().flatMap((item) => (item === null ? [] : [coerce(item, shape.element)]));
  }
  if (sectionOf(shape) && isRecord(value)) {
    // In a match, dropping a key left empty would widen it.
    const entries = Object.entries(value).filter(
      ([name, child]) => child !== null || key === 'match' || !childShape(shape, name),
    );
    return Object.fromEntries(entries.map(([name, child]) => [name, coerce(child, childShape(shape, name), name)]));
  }
  if (typeof value !== 'string') return value;
  if (shape instanceof z.ZodNumber && /^[-+]?\d+(\.\d{1,2})?$/.test(value.trim())) return Number(value);
  if (shape instanceof z.ZodBoolean && /^(true|yes|on|false|no|off)$/i.test(value)) return /^(t|y|on)/i.test(value);
  return value;
}

/**
 * Gives a file's values, all read as text, the types that their keys call for. YAML's own guess would turn the account
 * 012345678901 and the tag 1.30 into other values. What fits no type is left for validation to name.
 */
export function coerceSettings(written: unknown): unknown {
  if (!isRecord(written)) return written ?? {};
  return coerce(Object.fromEntries(Object.entries(written).filter(([key]) => key !== '$schema')), settingsShape);
}
