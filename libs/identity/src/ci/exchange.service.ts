import { Injectable } from '@nestjs/common';
import { Database, type Rows, type Tx } from '#platform';
import { AppError, type CiExchange, type CiGrant, type ProjectRef } from '#protocol';
import type { Principal } from '../access/principal.js';
import { recordAudit } from '../audit/record-audit.js';
import { findOrgId } from '../orgs/org-rows.js';
import { loadProjectRefs } from '../projects/project-refs.js';
import { generateSecret, storedFormOf } from '../tokens/token-secret.js';
import { identityOf, type Job, readJob } from './job-claims.js';
import { scopesOfJob } from './job-scopes.js';
import { claimedIssuerOf, JobTokenVerifier } from './job-token-verifier.js';
import { admits, narrownessOf } from './match-trust.js';
import { aboutTrust, conditionsOf } from './trust-rows.js';

interface Match {
  trust: Rows.CiTrust;
  job: Job;
  projects: ProjectRef[];
}

/**
 * Turns a CI job's OIDC token into a short token of ours. The job names the org: were it found by
 * the claims, any org could trust a stranger's repository and be sent its evidence.
 */
@Injectable()
export class ExchangeService {
  constructor(
    private readonly db: Database,
    private readonly verifier: JobTokenVerifier,
  ) {}

  async exchange(
    { org, token, project }: CiExchange,
    request: Principal['request'],
  ): Promise<CiGrant> {
    const issuer = claimedIssuerOf(token);
    const orgId = await findOrgId(this.db, org);
    const known =
      orgId !== null &&
      (await this.db.inTenant(orgId, (tx) =>
        tx.ciTrust.findFirst({ where: { issuer }, orderBy: { id: 'asc' } }),
      ));
    if (!known) {
      throw new AppError('ci_not_trusted', `No org ${org} trusts the issuer of the job's token.`);
    }

    const payload = await this.verifier.verify(token, issuer);
    return this.db.inTenant(known.orgId, async (tx) => {
      const match = chooseMatch(await findMatches(tx, issuer, payload), project);
      if (!match) throw refusalOf(org, readJob(known.provider, payload));
      return grant(tx, match, request);
    });
  }
}

async function findMatches(
  tx: Tx,
  issuer: string,
  payload: Record<string, unknown>,
): Promise<Match[]> {
  const trusts = await tx.ciTrust.findMany({ where: { issuer }, orderBy: { id: 'asc' } });
  const jobFor = (trust: Rows.CiTrust): Job =>
    readJob(trust.provider, payload, conditionsOf(trust).claims);
  const admitting = trusts.filter((trust) => {
    const job = jobFor(trust);
    const hasSameOwner = trust.ownerId === null || trust.ownerId === job.ownerId;
    return hasSameOwner && admits(conditionsOf(trust), job);
  });
  const refsOf = await loadProjectRefs(tx, admitting);
  return admitting.map((trust) => ({ trust, job: jobFor(trust), projects: refsOf(trust) }));
}

/** The narrowest trust, among those for the project if there are any. Of equals, the oldest. */
function chooseMatch(matches: Match[], project: string | undefined): Match | undefined {
  const forProject = matches.filter(({ projects }) =>
    projects.some(({ id, local_id }) => project === id || project === local_id),
  );
  const narrowness = ({ trust }: Match): number => narrownessOf(conditionsOf(trust));
  return (forProject.length > 0 ? forProject : matches).toSorted(
    (a, b) => narrowness(b) - narrowness(a),
  )[0];
}

async function grant(
  tx: Tx,
  { trust, job, projects }: Match,
  request: Principal['request'],
): Promise<CiGrant> {
  const { id, orgId, name, projectIds } = trust;
  const now = new Date();
  // On GitLab, a pattern may span several groups, each with an id of its own.
  const hasOneOwner = trust.provider === 'github' || !trust.repository.includes('*');
  const data = { lastUsedAt: now, ownerId: hasOneOwner ? job.ownerId : null };
  const { count } = await tx.ciTrust.updateMany({ where: { id }, data });
  if (count === 0) throw new AppError('ci_not_trusted', 'The trust has just been removed.');
  await tx.token.deleteMany({ where: { trustId: id, expiresAt: { lt: now } } });

  const token = generateSecret();
  const expiresAt = new Date(now.getTime() + trust.lifetimeMinutes * 60_000);
  const ci = identityOf(trust.issuer, job);
  const settings = await tx.project.findMany({ where: { id: { in: projectIds } } });
  const permissions = scopesOfJob(trust, ci, settings);
  await tx.token.createMany({
    data: {
      orgId,
      kind: 'ci',
      trustId: id,
      name,
      permissions,
      projectIds,
      ci,
      expiresAt,
      ...storedFormOf(token),
    },
  });
  await recordAudit(
    tx,
    { orgId, actor: { kind: 'ci', id, name }, request },
    { action: 'ci_job.sign_in', ...aboutTrust(trust), details: ci },
  );
  return {
    token,
    expires_at: expiresAt.toISOString(),
    trust: { id, name },
    projects,
    scopes: permissions,
  };
}

/** Says what the job is, and nothing of what the org trusts. */
function refusalOf(org: string, { repository, ref, environment, isPullRequest }: Job): AppError {
  const facts = [
    `repository ${repository ?? 'unknown'}`,
    ref && `ref ${ref}`,
    isPullRequest && 'a pull request',
    environment && `environment ${environment}`,
  ];
  return new AppError(
    'ci_not_trusted',
    `The org ${org} does not trust this job (${facts.filter(Boolean).join(', ')}).`,
  );
}
