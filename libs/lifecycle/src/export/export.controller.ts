import { Get, Query } from '@nestjs/common';
import { Caller, type Principal, ProjectsService, Requires } from '#identity';
import { ApiController, ProjectId, Responds } from '#platform';
import { ExportedTree, type Page, pageOf, PageQuery } from '#protocol';
import { listTrees } from './list-trees.js';

@ApiController('Lifecycle', 'v1/projects/:project/export')
export class ExportController {
  constructor(private readonly projects: ProjectsService) {}

  @Get()
  @Requires('evidence:read')
  @Responds('Every tree of a project, and where it belongs in a workspace', pageOf(ExportedTree))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<ExportedTree>> {
    return this.projects.within(caller, project, (tx, project) => listTrees(tx, project, query));
  }
}
