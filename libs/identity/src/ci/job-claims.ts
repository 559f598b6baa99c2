import { type CiIdentity, type CiProvider, GitRef, Text } from '#protocol';

export const DEFAULT_ISSUERS: Record<CiProvider, string> = {
  github: 'https://token.actions.githubusercontent.com',
  gitlab: 'https://gitlab.com',
};

/** They say nothing about the job. */
const PROTOCOL_CLAIMS = ['aud', 'exp', 'iat', 'iss', 'nbf'];
const GITLAB_PULL_REQUESTS: readonly unknown[] = [
  'merge_request_event',
  'external_pull_request_event',
];
/**
 * GitHub runs these under the default branch's ref, though they are the usual ways to test a pull
 * request on a comment or after another workflow. No claim says what set them off.
 */
const GITHUB_RELAYS: readonly unknown[] = ['issue_comment', 'workflow_run'];
const BRANCHES = 'refs/heads/';

type Claims = Partial<Record<string, string>>;

/** A CI job, in the same terms for every provider. */
export interface Job {
  repository: string | null;
  /** The id of the account or group that holds the repository. */
  ownerId: string | null;
  /** In full, such as `refs/heads/main`. */
  ref: string | null;
  environment: string | null;
  isPullRequest: boolean;
  claims: Record<string, string>;
}

/** `conditions` are a trust's on claims. One that names the job's event vouches for that event. */
export function readJob(
  provider: CiProvider,
  payload: Record<string, unknown>,
  conditions: Claims = {},
): Job {
  const claims = plainClaimsOf(payload);
  const place = provider === 'github' ? readGithub(claims, conditions) : readGitlab(claims);
  // `pull_request_target` runs as the branch that the request is aimed at, and a fork's merge
  // request may come from a branch of any name. Neither is a job of that branch.
  const isBorrowed = place.isPullRequest && place.ref?.startsWith(BRANCHES);
  return {
    ...place,
    ref: isBorrowed ? null : place.ref,
    environment: claims.environment ?? null,
    claims,
  };
}

function readGithub(
  { repository, repository_owner_id: ownerId, ref, event_name: event }: Claims,
  conditions: Claims,
): Omit<Job, 'claims' | 'environment'> {
  const mayRelay = GITHUB_RELAYS.includes(event) && conditions.event_name !== event;
  return {
    repository: repository ?? null,
    ownerId: ownerId ?? null,
    ref: ref ?? null,
    isPullRequest:
      mayRelay ||
      Boolean(event?.startsWith('pull_request')) ||
      Boolean(ref?.startsWith('refs/pull/')),
  };
}

function readGitlab(claims: Claims): Omit<Job, 'claims' | 'environment'> {
  const folder = claims.ref_type === 'branch' ? BRANCHES : 'refs/tags/';
  return {
    repository: claims.project_path ?? null,
    ownerId: claims.namespace_id ?? null,
    ref: claims.ref_path ?? (claims.ref === undefined ? null : folder + claims.ref),
    isPullRequest: GITLAB_PULL_REQUESTS.includes(claims.pipeline_source),
  };
}

function plainClaimsOf(payload: Record<string, unknown>): Record<string, string> {
  const entries = Object.entries(payload)
    .filter(([name, value]) => !PROTOCOL_CLAIMS.includes(name) && typeof value !== 'object')
    .map(([name, value]) => [name, String(value)] as const);
  return Object.fromEntries(
    entries.filter((entry) => entry.every((text) => Text.safeParse(text).success)),
  );
}

export function fullRef(ref: string): string {
  return ref.startsWith('refs/') ? ref : BRANCHES + ref;
}

export function identityOf(
  issuer: string,
  { repository, ref, isPullRequest, claims }: Job,
): CiIdentity {
  const branch = ref?.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : null;
  return {
    issuer,
    repository,
    commit: GitRef.shape.commit.safeParse(claims.sha).data ?? null,
    branch: GitRef.shape.branch.safeParse(branch).data ?? null,
    pull_request: isPullRequest,
    claims,
  };
}
