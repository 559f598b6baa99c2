import { Injectable } from '@nestjs/common';
import {
  Config,
  Database,
  isUuid,
  OutboundClient,
  pageBy,
  preferHostedId,
  type Rows,
  type Tx,
} from '#platform';
import {
  AppError,
  CiTrust,
  type CiTrustQuery,
  Name,
  type NewCiTrust,
  notFound,
  type Page,
} from '#protocol';
import { grantScopes } from '../access/grants.js';
import type { Principal } from '../access/principal.js';
import { recordAudit } from '../audit/record-audit.js';
import type { Idempotency } from '../idempotency/idempotency-key.js';
import { once } from '../idempotency/once.js';
import { loadProjectRefs } from '../projects/project-refs.js';
import { ProjectsService } from '../projects/projects.service.js';
import { DEFAULT_ISSUERS, fullRef } from './job-claims.js';
import { aboutTrust, conditionsOf, presentTrust } from './trust-rows.js';

@Injectable()
export class TrustsService {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly outbound: OutboundClient,
    private readonly projects: ProjectsService,
  ) {}

  list(caller: Principal, query: CiTrustQuery): Promise<Page<CiTrust>> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const project =
        query.project === undefined ? null : await this.projects.require(tx, caller, query.project);
      const paging = pageBy(query, 'name', 'asc', Name);
      const where = { projectIds: project ? { has: project.id } : undefined };
      const rows = await tx.ciTrust.findMany(paging.select(where));
      const refsOf = await loadProjectRefs(tx, rows);
      const { publicUrl } = this.config.http;
      return paging.toPage(rows, (row) => presentTrust(row, refsOf(row), publicUrl));
    });
  }

  get(caller: Principal, id: string): Promise<CiTrust> {
    return this.db.inTenant(caller.orgId, async (tx) =>
      this.present(tx, await requireTrust(tx, id)),
    );
  }

  async create(caller: Principal, wanted: NewCiTrust, key: Idempotency): Promise<CiTrust> {
    const issuer = await this.chooseIssuer(wanted);
    return this.db.inTenant(caller.orgId, (tx) =>
      once(tx, caller, key, CiTrust, () => this.insert(tx, caller, { ...wanted, issuer })),
    );
  }

  /** The tokens that jobs got through the trust go with it. */
  remove(caller: Principal, id: string): Promise<CiTrust> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const trust = await requireTrust(tx, id);
      const { count } = await tx.ciTrust.deleteMany({ where: { id: trust.id } });
      if (count > 0) {
        await recordAudit(tx, caller, { action: 'ci_trust.remove', ...aboutTrust(trust) });
      }
      return this.present(tx, trust);
    });
  }

  private async chooseIssuer({ provider, issuer }: NewCiTrust): Promise<string> {
    if (issuer === undefined) return DEFAULT_ISSUERS[provider];
    // Whoever can change the keys on their way here can pass for any job.
    if (!issuer.startsWith('https:') && this.config.access.allowPrivateUrls === false) {
      throw new AppError('url_not_allowed', 'issuer: it must start with https://.');
    }
    await this.outbound.requireAllowed(issuer);
    // Neither provider ends its issuer with one, and people copy addresses that do.
    return issuer.replace(/\/$/, '');
  }

  private async insert(
    tx: Tx,
    caller: Principal,
    wanted: NewCiTrust & { issuer: string },
  ): Promise<CiTrust> {
    const { name, provider, issuer, repository, ref, environment, claims } = wanted;
    const [row] = await tx.ciTrust.createManyAndReturn({
      skipDuplicates: true,
      data: {
        orgId: caller.orgId,
        name,
        provider,
        issuer,
        repository,
        ref: ref && fullRef(ref),
        environment,
        claims,
        permissions: grantScopes(caller, wanted.scopes, { isPinned: true }),
        projectIds: await this.projects.requireAll(tx, caller, wanted.projects),
        lifetimeMinutes: wanted.lifetime_minutes,
        createdBy: caller.actor,
      },
    });
    if (!row) throw new AppError('name_taken', 'The org has a trust of this name already.');
    const trust = await this.present(tx, row);
    await recordAudit(tx, caller, {
      action: 'ci_trust.create',
      ...aboutTrust(row),
      details: { issuer, ...conditionsOf(row), scopes: trust.scopes, projects: trust.projects },
    });
    return trust;
  }

  private async present(tx: Tx, trust: Rows.CiTrust): Promise<CiTrust> {
    const refsOf = await loadProjectRefs(tx, [trust]);
    return presentTrust(trust, refsOf(trust), this.config.http.publicUrl);
  }
}

async function requireTrust(tx: Tx, id: string): Promise<Rows.CiTrust> {
  const where = { OR: isUuid(id) ? [{ id }, { name: id }] : [{ name: id }] };
  const trust = preferHostedId(await tx.ciTrust.findMany({ where }), id);
  if (!trust) throw notFound('trust');
  return trust;
}
