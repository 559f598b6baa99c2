import { Get, Query, StreamableFile } from '@nestjs/common';
import { ApiController, Responds, RespondsWithBytes } from '#platform';
import { AuditEvent, AuditExportQuery, AuditQuery, type Page, pageOf } from '#protocol';
import { Caller } from '../access/authentication.js';
import { Requires } from '../access/declare-access.js';
import type { Principal } from '../access/principal.js';
import { AUDIT_FORMATS } from './audit-formats.js';
import { AuditService } from './audit.service.js';

@ApiController('Audit log', 'v1/audit-events')
export class AuditController {
  constructor(private readonly audit: AuditService) {}

  @Get()
  @Requires('audit:read')
  @Responds("The org's audit log, newest first", pageOf(AuditEvent))
  list(
    @Caller() caller: Principal,
    @Query({ schema: AuditQuery }) query: AuditQuery,
  ): Promise<Page<AuditEvent>> {
    return this.audit.list(caller, query);
  }

  @Get('export')
  @Requires('audit:read')
  @RespondsWithBytes('Every event that matches, as CSV or NDJSON', 'text/csv')
  async export(
    @Caller() caller: Principal,
    @Query({ schema: AuditExportQuery }) query: AuditExportQuery,
  ): Promise<StreamableFile> {
    return new StreamableFile(await this.audit.export(caller, query), {
      type: AUDIT_FORMATS[query.format].mediaType,
      disposition: `attachment; filename="audit.${query.format}"`,
    });
  }
}
