// A team loads a run of ROWS rows. In each row a lane has a pack of PACK consecutive elements, which is
// PACK_CHUNKS chunks of 16 bytes. The algorithm defines ITEM_T, NO_ITEM and item_of.
#define ROW (LANES * PACK)
#define RUN (ROWS * ROW)
#define TILE (TEAMS * RUN)

layout(buffer_reference, scalar, buffer_reference_align = 16) buffer PackChunks { uvec4 at[]; };

ITEM_T item_of(ELEMENT_T x);

uint index_in_run(uint row, uint k) { return row * ROW + LANE * PACK + k; }

bool is_wide_run(uvec2 address, uint first, uint end) { return address.x % 16u == 0u && first + RUN <= end; }

PackChunks lane_chunks(uvec2 address, uint first) {
  return PackChunks(gpc_offset(address, first + LANE * PACK, ELEMENT_SIZE));
}

#if PACK_CHUNKS > 0
// All loads start before the first use.
void load_wide_run(uint first, out ITEM_T items[ROWS][PACK]) {
  PackChunks source = lane_chunks(gpc_address(source_buffer), first);
  uvec4 chunks[ROWS][PACK_CHUNKS];
  UNROLLED(row, ROWS) UNROLLED(c, PACK_CHUNKS) chunks[row][c] = source.at[row * LANES * PACK_CHUNKS + c];
  UNROLLED(row, ROWS) {
    uint words[4u * PACK_CHUNKS];
    UNROLLED(w, 4u * PACK_CHUNKS) words[w] = chunks[row][w / 4u][w % 4u];
    ELEMENT_T pack[PACK];
    decode_pack(words, pack);
    UNROLLED(k, PACK) items[row][k] = item_of(pack[k]);
  }
}
#endif

ITEM_T load_item(uint index, uint end) {
  ITEM_T item = NO_ITEM;
  if (index < end) item = item_of(source_buffer[index]);
  return item;
}

void load_run(uint first, uint end, out ITEM_T items[ROWS][PACK]) {
#if PACK_CHUNKS > 0
  if (is_wide_run(gpc_address(source_buffer), first, end)) {
    load_wide_run(first, items);
    return;
  }
#endif
  UNROLLED(row, ROWS) UNROLLED(k, PACK) items[row][k] = load_item(first + index_in_run(row, k), end);
}
