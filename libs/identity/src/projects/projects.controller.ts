import { Body, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiController, ProjectId, Responds } from '#platform';
import { NewProject, type Page, pageOf, Project, ProjectChanges, ProjectQuery } from '#protocol';
import { Caller } from '../access/authentication.js';
import { Requires } from '../access/declare-access.js';
import type { Principal } from '../access/principal.js';
import { ProjectsService } from './projects.service.js';

@ApiController('Projects', 'v1/projects')
export class ProjectsController {
  constructor(private readonly projects: ProjectsService) {}

  @Get()
  @Requires('evidence:read')
  @Responds("The org's projects", pageOf(Project))
  list(
    @Caller() caller: Principal,
    @Query({ schema: ProjectQuery }) query: ProjectQuery,
  ): Promise<Page<Project>> {
    return this.projects.list(caller, query);
  }

  @Post()
  @Requires('project:create')
  @Responds('The project with this local id, created if it is absent', Project)
  ensure(
    @Caller() caller: Principal,
    @Body({ schema: NewProject }) body: NewProject,
  ): Promise<Project> {
    return this.projects.ensure(caller, body);
  }

  @Get(':project')
  @Requires('evidence:read')
  @Responds('One project', Project)
  get(@Caller() caller: Principal, @ProjectId() project: string): Promise<Project> {
    return this.projects.get(caller, project);
  }

  @Patch(':project')
  @Requires('project:manage')
  @Responds("Change a project's name, default branch or restriction", Project)
  update(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Body({ schema: ProjectChanges }) changes: ProjectChanges,
  ): Promise<Project> {
    return this.projects.update(caller, project, changes);
  }
}
