/**
 * Where memory is plentiful, V8 is slow to collect. Thousands of calls fill the heap with garbage, and the report is
 * then built on top of it. V8 reads these flags at each collection.
 */
import { setFlagsFromString } from 'node:v8';

/** A smaller scan leaves too little garbage to be worth more full collections. */
const CALLS_OF_A_LARGE_SCAN = 1000;

/** To be told of each call of a scan, counting from 1. */
export function keepHeapSmall(call: number): void {
  // Node 24 would grow the young generation past 100 MB, and most of the way within the first second.
  if (call === 1) setFlagsFromString('--semi-space-growth-factor=1');
  // The old generation would grow to four times what is live.
  if (call === CALLS_OF_A_LARGE_SCAN) setFlagsFromString('--heap-growing-percent=20');
}
