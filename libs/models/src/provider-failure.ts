import { AppError, type UnverifiedReason } from '#protocol';

const MAX_ATTEMPTS = 4;
/** Each of these has already taken the whole time limit. */
const MAX_SILENT_ATTEMPTS = 2;
const FIRST_BACKOFF_MS = 500;
export const MAX_RETRY_AFTER_MS = 120_000;

/** A call that brought no reply. */
export interface ProviderFailure {
  reason: Extract<UnverifiedReason, `provider_${string}`>;
  message: string;
  isTransient: boolean;
  /** Another question may still be answered, as when a content filter refuses this one. */
  isOfQuestion?: boolean;
  /** 0 unless the provider asked for a pause. */
  retryAfterMs: number;
}

export const SILENCE: ProviderFailure = {
  reason: 'provider_timeout',
  message: 'The provider did not answer in time.',
  isTransient: true,
  retryAfterMs: 0,
};

const ADVICE = new Map([
  [401, ' Check the key.'],
  [403, ' Check the key.'],
  [404, " Check the model's name, and the URL, which usually ends in /v1."],
]);

/** For a call that got no answer. Of the cause only its code is told, since it names the address. */
export function failureOfError(error: unknown): ProviderFailure {
  const failure = { reason: 'provider_error', retryAfterMs: 0 } as const;
  let code = '';
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof AppError) {
      return { ...failure, message: cause.message, isTransient: false };
    }
    if ('code' in cause && typeof cause.code === 'string') code = ` (${cause.code})`;
  }
  const message = `The provider could not be reached, or broke off${code}.`;
  return { ...failure, message, isTransient: true };
}

/** `said` is the provider's own reason, made fit to show, or empty. */
export function failureOfStatus(
  status: number,
  retryAfterMs: number,
  said: string,
): ProviderFailure {
  const what = status < 300 ? 'in a form that is not its protocol' : `with status ${status}`;
  const quoted = said === '' ? '.' : `: "${said}".`;
  return {
    reason: status === 429 ? 'provider_rate_limited' : 'provider_error',
    message: `The provider answered ${what}${quoted}${ADVICE.get(status) ?? ''}`,
    isTransient: status === 408 || status === 429 || status >= 500,
    isOfQuestion: [400, 413, 422].includes(status),
    retryAfterMs,
  };
}

/** How long until the next try, or null to give up. `attempts` counts the one that just failed. */
export function retryDelayMs(failure: ProviderFailure, attempts: number): number | null {
  const most = failure.reason === 'provider_timeout' ? MAX_SILENT_ATTEMPTS : MAX_ATTEMPTS;
  if (!failure.isTransient || attempts >= most) return null;
  const delay = Math.max(failure.retryAfterMs, FIRST_BACKOFF_MS * 2 ** (attempts - 1));
  return delay > MAX_RETRY_AFTER_MS ? null : delay;
}

/** Stands for an error in the work around a call, which is then tried again as a call is. */
export const OWN_FAULT: ProviderFailure = {
  reason: 'provider_error',
  message: "The work failed repeatedly. The worker's log has the cause.",
  isTransient: true,
  isOfQuestion: true,
  retryAfterMs: 0,
};
