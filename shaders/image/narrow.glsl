// Packs four channels in a row, of one texel or several, into a byte each.
ivec2 size = textureSize(source, 0);
vec4 values;
for (uint i = 0u; i < 4u; i++) {
  uint texel = min((4u * id + i) / channels, size.x * size.y - 1u);
  values[i] = texelFetch(source, ivec2(texel % size.x, texel / size.x), 0)[i % channels];
}
words[id] = packUnorm4x8(values);
