import { Get, Query } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds, RunId } from '#platform';
import {
  AtRevision,
  FileEntry,
  Finding,
  FindingQuery,
  type Page,
  pageOf,
  PageQuery,
  Run,
  RunDetail,
  RunFileQuery,
  RunQuery,
} from '#protocol';
import { RunsService } from './runs.service.js';

@ApiController('Runs', 'v1')
export class RunsController {
  constructor(private readonly runs: RunsService) {}

  @Get('projects/:project/runs')
  @Requires('evidence:read')
  @Responds("A project's runs at their latest revisions, newest first", pageOf(Run))
  list(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: RunQuery }) query: RunQuery,
  ): Promise<Page<Run>> {
    return this.runs.list(caller, project, query);
  }

  @Get('runs/:run')
  @Requires('evidence:read')
  @Responds('One run: what was recomputed, beside what its report claims', RunDetail)
  get(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: AtRevision }) query: AtRevision,
  ): Promise<RunDetail> {
    return this.runs.get(caller, run, query);
  }

  @Get('runs/:run/revisions')
  @Requires('evidence:read')
  @Responds("A run's revisions, newest first", pageOf(Run))
  listRevisions(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<Run>> {
    return this.runs.listRevisions(caller, run, query);
  }

  @Get('runs/:run/findings')
  @Requires('evidence:read')
  @Responds('What verification found, gravest first', pageOf(Finding))
  listFindings(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: FindingQuery }) query: FindingQuery,
  ): Promise<Page<Finding>> {
    return this.runs.listFindings(caller, run, query);
  }

  @Get('runs/:run/files')
  @Requires('evidence:read')
  @Responds("A run's files", pageOf(FileEntry))
  listFiles(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: RunFileQuery }) query: RunFileQuery,
  ): Promise<Page<FileEntry>> {
    return this.runs.listFiles(caller, run, query);
  }
}
