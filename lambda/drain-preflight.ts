import { answerPreflight } from '../lib/watch/preflight/answer';
import type { PreflightAnswer, PreflightRequest } from '../lib/watch/preflight/request';

export function handler(request: PreflightRequest): Promise<PreflightAnswer> {
  return answerPreflight(request);
}
