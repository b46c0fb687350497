"""The function that takes room from the heap, in LLVM's assembly language.

While LLVM optimises a routine it sees only the declaration, which describes it like `malloc`. So it
knows that a new object overlaps no other, and leaves out one whose fields it can keep in registers.
The definition is inlined afterwards.
"""

from spielbaum.native.context_fields import OFFSETS

ALLOCATE = "spielbaum_allocate"
REFILL = "spielbaum_refill"  # The collector's way in.
ALLOCATE_DECLARED = (
    f"declare noalias ptr @{ALLOCATE}(ptr, i64, i64) nounwind willreturn "
    'allockind("alloc") "alloc-family"="spielbaum" '
    "memory(argmem: readwrite, inaccessiblemem: readwrite)"
)
REFILL_DECLARED = f"declare ptr @{REFILL}(ptr, i64)"
ALLOCATE_DEFINED = f"""
define ptr @{ALLOCATE}(ptr %context, i64 %size, i64 %flags) nounwind alwaysinline {{
start:
  %at_top = getelementptr i8, ptr %context, i64 {OFFSETS["top"]}
  %at_limit = getelementptr i8, ptr %context, i64 {OFFSETS["limit"]}
  %top = load ptr, ptr %at_top
  %limit = load ptr, ptr %at_limit
  %whole = add i64 %size, 8
  %end = getelementptr i8, ptr %top, i64 %whole
  %fits = icmp ule ptr %end, %limit
  br i1 %fits, label %take, label %refill
refill:
  %hole = call ptr @{REFILL}(ptr %context, i64 %whole) cold
  %is_full = icmp eq ptr %hole, null
  br i1 %is_full, label %full, label %take
take:
  %chunk = phi ptr [%top, %start], [%hole, %refill]
  %new_top = getelementptr i8, ptr %chunk, i64 %whole
  store ptr %new_top, ptr %at_top
  %header = or i64 %whole, %flags
  store i64 %header, ptr %chunk
  %object = getelementptr inbounds i8, ptr %chunk, i64 8
  ret ptr %object
full:
  ret ptr null
}}"""
