// Draws particles as points, straight from the buffer that the script simulates them in.
#ifndef ENGINE_RENDERER_H
#define ENGINE_RENDERER_H

#include "context.h"

enum { PICTURE_SIZE = 512 };

typedef struct {
  float pos[2], vel[2];
} Particle;

typedef struct {
  VkImage image;
  VkDeviceMemory memory;
  VkImageView view;
  VkRenderPass pass;
  VkFramebuffer framebuffer;
  VkPipelineLayout layout;
  VkPipeline pipeline;
  MappedBuffer picture;     // RGBA, once a frame has ended
  VkCommandBuffer commands; // of one frame
} Renderer;

// The compiled shaders lie beside the program, at PROGRAM.vert.spv and PROGRAM.frag.spv.
Renderer renderer_open(const Context *context, const char *program, GpucomputeRange particles);
void renderer_close(const Context *context, const Renderer *renderer);

#endif
