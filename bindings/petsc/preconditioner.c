// -pc_type krylith: one application of a preconditioner, inside any of PETSc's Krylov methods.
#include <petsc/private/pcimpl.h>

#include "system.h"

typedef struct {
  KrylithSystem system;
  krylith_preconditioner preconditioner;
} Data;

static PetscErrorCode SetUp(PC pc) {
  Data* data = pc->data;
  PetscBool changed;
  PetscFunctionBegin;
  krylith_destroy(data->preconditioner);
  data->preconditioner = NULL;
  PetscCall(KrylithSystemFollow(&data->system, pc->pmat, &changed));
  KRYLITH_CALL(
      krylith_preconditioner_create(data->system.matrix, data->system.options, &data->preconditioner));
  PetscFunctionReturn(0);
}

static PetscErrorCode Apply(PC pc, Vec r, Vec z) {
  Data* data = pc->data;
  PetscObjectState pattern;
  const PetscScalar* in;
  PetscScalar* out;
  PetscInt size;
  PetscFunctionBegin;
  // A preconditioner that PETSc was told to reuse may view arrays that a new pattern has replaced.
  PetscCall(MatGetNonzeroState(data->system.viewed, &pattern));
  if (pattern != data->system.pattern) PetscCall(SetUp(pc));
  PetscCall(VecGetLocalSize(r, &size));
  PetscCall(VecGetArrayRead(r, &in));
  PetscCall(VecGetArrayWrite(z, &out));
  const krylith_status status =
      krylith_preconditioner_apply(data->preconditioner, KrylithScalars(in, size), KrylithScalars(out, size));
  PetscCall(VecRestoreArrayWrite(z, &out));
  PetscCall(VecRestoreArrayRead(r, &in));
  KRYLITH_CALL(status);
  PetscFunctionReturn(0);
}

static PetscErrorCode SetFromOptions(PC pc, PetscOptionItems* items) {
  return KrylithSystemSetFromOptions(&((Data*)pc->data)->system, items);
}

static PetscErrorCode View(PC pc, PetscViewer viewer) {
  const char* json;
  PetscBool is_text;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
  KRYLITH_CALL(krylith_options_to_json(((Data*)pc->data)->system.options, &json));
  if (is_text) PetscCall(PetscViewerASCIIPrintf(viewer, "%s\n", json));
  PetscFunctionReturn(0);
}

static PetscErrorCode Reset(PC pc) {
  Data* data = pc->data;
  krylith_destroy(data->preconditioner);
  data->preconditioner = NULL;
  return KrylithSystemReset(&data->system);
}

static PetscErrorCode Destroy(PC pc) {
  PetscFunctionBegin;
  PetscCall(Reset(pc));
  PetscCall(KrylithSystemDestroy(&((Data*)pc->data)->system));
  PetscCall(PetscFree(pc->data));
  PetscFunctionReturn(0);
}

PetscErrorCode PCCreate_Krylith(PC pc) {
  Data* data;
  PetscFunctionBegin;
  PetscCall(PetscNew(&data));
  pc->data = data;
  pc->ops->setup = SetUp;
  pc->ops->apply = Apply;
  pc->ops->setfromoptions = SetFromOptions;
  pc->ops->view = View;
  pc->ops->reset = Reset;
  pc->ops->destroy = Destroy;
  PetscCall(KrylithSystemCreate((PetscObject)pc, &data->system));
  PetscFunctionReturn(0);
}
