import { Get, Param, Query, Res, StreamableFile } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds, RespondsWithBytes } from '#platform';
import {
  ContentQuery,
  FileChange,
  FileEntry,
  FileQuery,
  type Page,
  pageOf,
  TreeDiffQuery,
  TreeParams,
} from '#protocol';
import { VersionDiffService } from '../agents/version-diff.service.js';
import { FilesService } from './files.service.js';

@ApiController('Files', 'v1/projects/:project/trees/:tree')
export class FilesController {
  constructor(
    private readonly files: FilesService,
    private readonly diffs: VersionDiffService,
  ) {}

  @Get('files')
  @Requires('evidence:read')
  @Responds("A tree's files", pageOf(FileEntry))
  list(
    @Caller() caller: Principal,
    @Param({ schema: TreeParams }) params: TreeParams,
    @Query({ schema: FileQuery }) query: FileQuery,
  ): Promise<Page<FileEntry>> {
    return this.files.list(caller, params, query);
  }

  @Get('diff')
  @Requires('evidence:read')
  @Responds('How a tree differs from another, by file and field', pageOf(FileChange))
  diff(
    @Caller() caller: Principal,
    @Param({ schema: TreeParams }) params: TreeParams,
    @Query({ schema: TreeDiffQuery }) query: TreeDiffQuery,
  ): Promise<Page<FileChange>> {
    return this.diffs.diffTrees(caller, params, query);
  }

  @Get('manifest')
  @Requires('evidence:read')
  @RespondsWithBytes("A tree's manifest, whose SHA-256 is the tree's digest", 'application/json')
  async manifest(
    @Caller() caller: Principal,
    @Param({ schema: TreeParams }) params: TreeParams,
  ): Promise<StreamableFile> {
    return new StreamableFile(await this.files.readManifest(caller, params), {
      type: 'application/json',
    });
  }

  @Get('content')
  @Requires('evidence:read')
  @RespondsWithBytes("A file's bytes, as uploaded", '*/*')
  @ApiResponse({ status: 206, description: 'The bytes that the Range header asks for' })
  content(
    @Caller() caller: Principal,
    @Param({ schema: TreeParams }) params: TreeParams,
    @Query({ schema: ContentQuery }) query: ContentQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.files.send(caller, params, query, reply);
  }
}
