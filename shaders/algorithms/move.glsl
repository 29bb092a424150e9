// Copies elements of any size as bytes, with neighbouring threads on neighbouring parts. The algorithm
// defines route_of. NARROWEST is the least alignment among the types that it moves.
layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Parts16 { uvec4 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Parts4 { uint at[]; };
#if NARROWEST == 1
layout(buffer_reference, scalar, buffer_reference_align = 1) buffer NarrowParts { uint8_t at[]; };
#elif NARROWEST == 2 && defined(GPUCOMPUTE_INT16)
layout(buffer_reference, scalar, buffer_reference_align = 2) buffer NarrowParts { uint16_t at[]; };
#elif NARROWEST == 2
layout(buffer_reference, scalar, buffer_reference_align = 2) buffer NarrowParts { float16_t at[]; };
#else
#define NarrowParts Parts4
#endif

// The index that an element comes from, and the one that it goes to.
uvec2 route_of(uint slot);

void move_parts(uvec2 from, uvec2 to, uint size, uint part_size, uint slots, uint worker, uint workers) {
  uint parts = size / part_size;
  for (uint i = worker; i < slots * parts; i += workers) {
    uvec2 route = route_of(i / parts);
    uvec2 source = gpc_offset(from, route.x, size), target = gpc_offset(to, route.y, size);
    uint part = i % parts;
    if (part_size == 16u) {
      Parts16(target).at[part] = Parts16(source).at[part];
    } else if (part_size == 4u) {
      Parts4(target).at[part] = Parts4(source).at[part];
    } else {
      NarrowParts(target).at[part] = NarrowParts(source).at[part];
    }
  }
}

// Each of `workers` threads calls it with its own number.
void move_elements(uvec2 from, uvec2 to, uint size, uint slots, uint worker, uint workers) {
  uint misalignment = from.x | to.x;
  if (size % 16u == 0u && misalignment % 16u == 0u) {
    move_parts(from, to, size, 16u, slots, worker, workers);
  } else if (NARROWEST == 4u || size % 4u == 0u && misalignment % 4u == 0u) {
    move_parts(from, to, size, 4u, slots, worker, workers);
  } else {
    move_parts(from, to, size, NARROWEST, slots, worker, workers);
  }
}
