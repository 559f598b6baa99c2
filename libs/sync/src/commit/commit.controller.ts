import { Body, Get, Post } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { DefinitionsCommit, DefinitionsCommitted, ProjectFiles } from '#protocol';
import { CommitService } from './commit.service.js';

@ApiController('Sync', 'v1/projects/:project/sync')
export class CommitController {
  constructor(private readonly commits: CommitService) {}

  @Post('definitions')
  @Requires('evidence:write')
  @Responds("Commit the definitions of a project's agents", DefinitionsCommitted)
  commit(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: DefinitionsCommit }) body: DefinitionsCommit,
  ): Promise<DefinitionsCommitted> {
    return this.commits.commit(caller, project, body);
  }

  @Get('project-files')
  @Requires('evidence:read')
  @Responds('The tree of files that belong to no agent', ProjectFiles)
  projectFiles(@Caller() caller: Principal, @ProjectId() project: string): Promise<ProjectFiles> {
    return this.commits.getProjectFiles(caller, project);
  }
}
