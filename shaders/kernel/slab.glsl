// A template: moves the elements of one large argument between its buffer and its slab in shared memory.
// `at` is a byte offset in an element, and is visited at each multiple of the smallest scalar.
void gpc_put_$name(uint gpc_item, uint gpc_at, uint gpc_word, uint gpc_next) {
  $put
}

uint gpc_get_$name(uint gpc_item, uint gpc_at) {
  $get
  return 0u;
}

void gpc_load_$name(uint gpc_first, uint gpc_count) {
  GPC_EACH_SLAB_CHUNK($whole, $size) {
    uvec4 gpc_words = gpc_chunks.at[gpc_chunk];
    GPC_EACH_SLAB_WORD($size) {
      if (gpc_item >= gpc_count) continue;
      [[$unrolling]] for (uint gpc_byte = 0u; gpc_byte < 4u; gpc_byte += $smallest) {
        gpc_put_$name(gpc_item, gpc_at + gpc_byte, gpc_words[gpc_k] >> 8u * gpc_byte, gpc_words[gpc_k | 1u]);
      }
    }
  }
}

void gpc_store_$name(uint gpc_first, uint gpc_count) {
  GPC_EACH_SLAB_CHUNK($whole, $size) {
    uvec4 gpc_words = uvec4(0u);
    bvec4 gpc_is_ours;
    GPC_EACH_SLAB_WORD($size) {
      gpc_is_ours[gpc_k] = gpc_item < gpc_count && !($may_stray && gpc_has_strayed[gpc_item]);
      if (!gpc_is_ours[gpc_k]) continue;
      [[$unrolling]] for (uint gpc_byte = 0u; gpc_byte < 4u; gpc_byte += $smallest) {
        gpc_words[gpc_k] |= gpc_get_$name(gpc_item, gpc_at + gpc_byte) << 8u * gpc_byte;
      }
    }
    if (all(gpc_is_ours)) {
      gpc_chunks.at[gpc_chunk] = gpc_words;
    } else {
      for (uint gpc_k = 0u; gpc_k < 4u; gpc_k++) {
        if (gpc_is_ours[gpc_k]) gpc_Words(gpc_start).at[4u * gpc_chunk + gpc_k] = gpc_words[gpc_k];
      }
    }
  }
}
