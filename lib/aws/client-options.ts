import { SECOND } from '../model/time';

/** For the pipeline's own AWS clients. The SDK sets no time-out by itself, so a dead connection would hang a function. */
export const CLIENT_OPTIONS = {
  maxAttempts: 5,
  requestHandler: { connectionTimeout: 3 * SECOND, requestTimeout: 5 * SECOND, throwOnRequestTimeout: true },
};
