import { Get, Query, StreamableFile } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, CSV_MEDIA_TYPE, Responds, RespondsWithBytes } from '#platform';
import { UsageQuery, UsageReport } from '#protocol';
import { usageCsv } from './usage-csv.js';
import { UsageService } from './usage.service.js';

@ApiController('Credits', 'v1/credits')
export class UsageController {
  constructor(private readonly usage: UsageService) {}

  @Get('usage')
  @Requires('credits:read')
  @Responds('What model calls cost, by day, project, member, token or model', UsageReport)
  report(
    @Caller() caller: Principal,
    @Query({ schema: UsageQuery }) query: UsageQuery,
  ): Promise<UsageReport> {
    return this.usage.report(caller, query);
  }

  @Get('usage.csv')
  @Requires('credits:read')
  @RespondsWithBytes('The same report, for a spreadsheet', CSV_MEDIA_TYPE)
  async csv(
    @Caller() caller: Principal,
    @Query({ schema: UsageQuery }) query: UsageQuery,
  ): Promise<StreamableFile> {
    const report = await this.usage.report(caller, query);
    return new StreamableFile(Buffer.from(usageCsv(report)), {
      type: CSV_MEDIA_TYPE,
      disposition: `attachment; filename="usage-${report.from}-to-${report.to}.csv"`,
    });
  }
}
