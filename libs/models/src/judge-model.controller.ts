import { Body, Delete, Get, Post, Put } from '@nestjs/common';
import { Caller, type Principal, Requires } from '#identity';
import { ApiController, Responds } from '#platform';
import { JudgeModelInUse, JudgeModelTest, NewJudgeModel } from '#protocol';
import { JudgeModelService } from './judge-model.service.js';
import { ModelTestService } from './model-test.service.js';

@ApiController('Judging', 'v1/judge-model')
export class JudgeModelController {
  constructor(
    private readonly models: JudgeModelService,
    private readonly tests: ModelTestService,
  ) {}

  @Get()
  @Requires('evidence:read')
  @Responds('The model that judges for this org, and its price', JudgeModelInUse)
  get(@Caller() caller: Principal): Promise<JudgeModelInUse> {
    return this.models.get(caller);
  }

  @Put()
  @Requires('judge:manage')
  @Responds("Use the org's own model and key", JudgeModelInUse)
  set(
    @Caller() caller: Principal,
    @Body({ schema: NewJudgeModel }) body: NewJudgeModel,
  ): Promise<JudgeModelInUse> {
    return this.models.set(caller, body);
  }

  @Post('test')
  @Requires('judge:manage')
  @Responds('Make one small call to the model, and say what is wrong', JudgeModelTest)
  test(@Caller() caller: Principal): Promise<JudgeModelTest> {
    return this.tests.test(caller);
  }

  @Delete()
  @Requires('judge:manage')
  @Responds("Forget the org's model and key, and go back to the operator's", JudgeModelInUse)
  remove(@Caller() caller: Principal): Promise<JudgeModelInUse> {
    return this.models.remove(caller);
  }
}
