import type { Flaw, Urgency } from '../../model/flaw';

const WORDS: Record<Urgency, string> = {
  exploited: 'known exploited',
  critical: 'rated Critical',
  watched: 'on your watch list',
};

/** The weightiest reason why a flaw cannot wait. */
export function urgencyOf({ reasons: [reason] }: Flaw): string {
  return reason ? WORDS[reason] : 'urgent';
}
