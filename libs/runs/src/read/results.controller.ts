import { Get, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, ProjectId, Responds, RespondsWithBytes, RunId } from '#platform';
import {
  AtTrial,
  DefinitionParams,
  HistoryEntry,
  HistoryQuery,
  type Page,
  pageOf,
  Result,
  ResultDetail,
  ResultParams,
  ResultQuery,
  SettledTrial,
  SettledTrialQuery,
  TrialContentQuery,
  TrialConversation,
} from '#protocol';
import { inertHeaders } from '#protocol/node';
import { ResultsService } from './results.service.js';

@ApiController('Results', 'v1')
export class ResultsController {
  constructor(private readonly results: ResultsService) {}

  @Get('runs/:run/results')
  @Requires('evidence:read')
  @Responds("A run's results, failures first", pageOf(Result))
  list(
    @Caller() caller: Principal,
    @RunId() run: string,
    @Query({ schema: ResultQuery }) query: ResultQuery,
  ): Promise<Page<Result>> {
    return this.results.list(caller, run, query);
  }

  @Get('projects/:project/settled-trials')
  @Requires('evidence:read')
  @Responds(
    'The trials of some runs that were settled, disputed or rewritten after their upload',
    pageOf(SettledTrial),
  )
  listSettled(
    @Caller() caller: Principal,
    @ProjectId() project: string,
    @Query({ schema: SettledTrialQuery }) query: SettledTrialQuery,
  ): Promise<Page<SettledTrial>> {
    return this.results.listSettled(caller, project, query);
  }

  @Get('runs/:run/results/:scenario')
  @Requires('evidence:read')
  @Responds('One trial of a scenario, with its criteria and files', ResultDetail)
  get(
    @Caller() caller: Principal,
    @Param({ schema: ResultParams }) params: ResultParams,
    @Query({ schema: AtTrial }) query: AtTrial,
  ): Promise<ResultDetail> {
    return this.results.get(caller, params, query);
  }

  @Get('runs/:run/results/:scenario/conversation')
  @Requires('evidence:read')
  @Responds('What was said and called in one trial', TrialConversation)
  conversation(
    @Caller() caller: Principal,
    @Param({ schema: ResultParams }) params: ResultParams,
    @Query({ schema: AtTrial }) query: AtTrial,
  ): Promise<TrialConversation> {
    return this.results.conversation(caller, params, query);
  }

  @Get('runs/:run/results/:scenario/content')
  @Requires('evidence:read')
  @RespondsWithBytes('A file that is derived for one trial of an imported run', '*/*')
  async content(
    @Caller() caller: Principal,
    @Param({ schema: ResultParams }) params: ResultParams,
    @Query({ schema: TrialContentQuery }) query: TrialContentQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const bytes = await this.results.readPart(caller, params, query);
    const headers = inertHeaders(query.path, query.download === true);
    return reply.headers({ ...headers, 'accept-ranges': 'none' }).send(Buffer.from(bytes));
  }

  @Get('projects/:project/agents/:agent/scenarios/:id/history')
  @Requires('evidence:read')
  @Responds("A scenario's results across runs, newest first", pageOf(HistoryEntry))
  history(
    @Caller() caller: Principal,
    @Param({ schema: DefinitionParams }) params: DefinitionParams,
    @Query({ schema: HistoryQuery }) query: HistoryQuery,
  ): Promise<Page<HistoryEntry>> {
    return this.results.history(caller, params, query);
  }
}
