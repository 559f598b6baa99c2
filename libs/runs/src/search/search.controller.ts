import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Caller, type Principal, Requires } from '#identity';
import { Responds } from '#platform';
import { ProjectParams, SearchPage, SearchQuery } from '#protocol';
import { SearchService } from './search.service.js';

@ApiTags('Results')
@Controller('v1/projects/:project/search')
export class SearchController {
  constructor(private readonly searches: SearchService) {}

  @Get()
  @Requires('evidence:read')
  @Responds('The trials that have some words, newest run first', SearchPage)
  search(
    @Caller() caller: Principal,
    @Param({ schema: ProjectParams }) { project }: ProjectParams,
    @Query({ schema: SearchQuery }) query: SearchQuery,
  ): Promise<SearchPage> {
    return this.searches.search(caller, project, query);
  }
}
