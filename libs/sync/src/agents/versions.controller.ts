import { Get, Param, Post, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds } from '#platform';
import {
  Agent,
  AgentParams,
  Branch,
  BranchParams,
  BranchQuery,
  DiffQuery,
  FileChange,
  type Page,
  pageOf,
  PageQuery,
  ProfileRevision,
  Version,
  VersionParams,
} from '#protocol';
import { BranchesService } from './branches.service.js';
import { VersionDiffService } from './version-diff.service.js';
import { VersionsService } from './versions.service.js';

@ApiController('Versions and branches', 'v1/projects/:project/agents/:agent')
export class VersionsController {
  constructor(
    private readonly versions: VersionsService,
    private readonly diffs: VersionDiffService,
    private readonly branches: BranchesService,
  ) {}

  @Get('versions')
  @Requires('evidence:read')
  @Responds("An agent's versions, newest first", pageOf(Version))
  listVersions(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<Version>> {
    return this.versions.listVersions(caller, params, query);
  }

  @Get('versions/:version')
  @Requires('evidence:read')
  @Responds('One version', Version)
  getVersion(
    @Caller() caller: Principal,
    @Param({ schema: VersionParams }) params: VersionParams,
  ): Promise<Version> {
    return this.versions.getVersion(caller, params);
  }

  @Get('versions/:version/diff')
  @Requires('evidence:read')
  @Responds('What a version changes, by file and field', pageOf(FileChange))
  diff(
    @Caller() caller: Principal,
    @Param({ schema: VersionParams }) params: VersionParams,
    @Query({ schema: DiffQuery }) query: DiffQuery,
  ): Promise<Page<FileChange>> {
    return this.diffs.diff(caller, params, query);
  }

  @Get('profile-revisions')
  @Requires('evidence:read')
  @Responds("Revisions of an agent's profiles and scripts, newest first", pageOf(ProfileRevision))
  listProfileRevisions(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<ProfileRevision>> {
    return this.versions.listProfileRevisions(caller, params, query);
  }

  @Get('branches')
  @Requires('evidence:read')
  @Responds('Uploads that were kept as branches, newest first', pageOf(Branch))
  listBranches(
    @Caller() caller: Principal,
    @Param({ schema: AgentParams }) params: AgentParams,
    @Query({ schema: BranchQuery }) query: BranchQuery,
  ): Promise<Page<Branch>> {
    return this.branches.list(caller, params, query);
  }

  @Post('branches/:branch/promote')
  @Requires('evidence:write')
  @Responds('Make a branch the head', Agent)
  promote(
    @Caller() caller: Principal,
    @Param({ schema: BranchParams }) params: BranchParams,
  ): Promise<Agent> {
    return this.branches.promote(caller, params);
  }
}
