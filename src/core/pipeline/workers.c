#include "core/pipeline/workers.h"
#include "core/base/util.h"
#include "core/vulkan/context.h"

enum { DRIVER_STACK_SIZE = 8 << 20 }; // what a main thread usually has

static GpuTask **link_to(GpuWorkers *workers, const GpuTask *task) {
  GpuTask **link = &workers->first;
  while (*link != task) link = &(*link)->next;
  return link;
}

static GpuTask *take_next(GpuWorkers *workers) {
  GpuTask *task = workers->is_halted ? NULL : workers->first;
  while (task && task->stage != GPU_TASK_QUEUED) task = task->next;
  if (task) task->stage = GPU_TASK_RUNNING;
  return task;
}

// The pipeline gets the id of the one that it is for, since a shader that prints has that in its code.
static void run_task(const GpuWorker *worker, GpuTask *task, GpuSession *session) {
  GpuDevice *twin = worker->twin;
  GpuPipelines pipelines = {.last_id = task->pipeline->id - 1,
                            .plain_layout = worker->device->pipelines->plain_layout};
  const char *folder = worker->device->cache.folder;
  if (twin->cache.folder != folder) twin->cache = (GpuCache){.folder = folder};
  twin->state = GPU_DEVICE_OPEN;
  twin->stats = (GpuStats){0};
  twin->pipelines = &pipelines;
  task->status = task->run(task, twin, session);
  task->stats = twin->stats;
  task->error = twin->error;
  twin->pipelines = NULL;
}

static GpuStatus work(void *context) {
  GpuWorker *worker = context;
  GpuWorkers *workers = worker->device->workers;
  GpuSession session = {0};
  gpu_mutex_lock(&workers->lock);
  for (GpuTask *task; (task = take_next(workers)) || session.state;) {
    gpu_mutex_unlock(&workers->lock);
    if (task) {
      run_task(worker, task, &session);
    } else {
      session.end(session.state);
      session.state = NULL;
    }
    gpu_mutex_lock(&workers->lock);
    if (task) task->stage = GPU_TASK_ENDED;
    gpu_condition_wake_all(&workers->has_progressed);
  }
  worker->has_ended = true;
  gpu_mutex_unlock(&workers->lock);
  return GPU_OK;
}

static void join(GpuWorker *worker) {
  if (!worker->twin) return;
  (void)gpu_thread_join(&worker->thread);
  free(worker->twin);
  *worker = (GpuWorker){0};
}

static bool start(GpuDevice *device, GpuWorker *worker) {
  GpuDevice *twin = malloc(sizeof *twin);
  if (!twin) return false;
  *twin = *device;
  twin->cache = (GpuCache){0};
  *worker = (GpuWorker){.device = device, .twin = twin};
  if (gpu_thread_start(&worker->thread, work, worker, DRIVER_STACK_SIZE)) return true;
  free(twin);
  *worker = (GpuWorker){0};
  return false;
}

// False if there are tasks, but no thread for them.
static bool staff(GpuDevice *device, size_t spared_processors) {
  GpuWorkers *workers = device->workers;
  size_t tasks = 0, threads = 0;
  bool has_ended[GPU_MOST_WORKERS];
  gpu_mutex_lock(&workers->roster);
  gpu_mutex_lock(&workers->lock);
  workers->is_halted = false;
  for (const GpuTask *task = workers->first; task; task = task->next) tasks += task->stage != GPU_TASK_ENDED;
  for (int i = 0; i < GPU_MOST_WORKERS; i++) has_ended[i] = workers->all[i].has_ended;
  gpu_mutex_unlock(&workers->lock);
  for (int i = 0; i < GPU_MOST_WORKERS; i++) {
    if (has_ended[i]) join(&workers->all[i]);
    threads += workers->all[i].twin != NULL;
  }
  size_t wanted = tasks > threads ? gpu_min(tasks, gpu_max(gpu_os_processors() - spared_processors, 1)) : 0;
  gpu_mutex_lock(&workers->lock); // a worker that had begun would slow the start of the next
  for (int i = 0; i < GPU_MOST_WORKERS && threads < wanted; i++)
    threads += !workers->all[i].twin && start(device, &workers->all[i]);
  gpu_mutex_unlock(&workers->lock);
  gpu_mutex_unlock(&workers->roster);
  return tasks == 0 || threads > 0;
}

void gpu_workers_add(GpuDevice *device, GpuTask *task) {
  GpuWorkers *workers = device->workers;
  task->stage = GPU_TASK_QUEUED;
  task->next = NULL;
  gpu_mutex_lock(&workers->lock);
  *link_to(workers, NULL) = task;
  gpu_mutex_unlock(&workers->lock);
}

void gpu_workers_start(GpuDevice *device) {
  if (device->state == GPU_DEVICE_OPEN) (void)staff(device, 1); // a wait tries again, and reports it
}

static bool ends_within(GpuWorkers *workers, const GpuTask *task, uint64_t timeout_ns) {
  gpu_mutex_lock(&workers->lock);
  if (task->stage != GPU_TASK_ENDED && timeout_ns > 0)
    gpu_condition_wait(&workers->has_progressed, &workers->lock, timeout_ns);
  bool has_ended = task->stage == GPU_TASK_ENDED;
  gpu_mutex_unlock(&workers->lock);
  return has_ended;
}

bool gpu_workers_have_ended(GpuDevice *device, const GpuTask *task) {
  return ends_within(device->workers, task, 0);
}

static void move_to_front(GpuWorkers *workers, GpuTask *task) {
  gpu_mutex_lock(&workers->lock);
  *link_to(workers, task) = task->next;
  task->next = workers->first;
  workers->first = task;
  gpu_mutex_unlock(&workers->lock);
}

GpuStatus gpu_workers_wait(GpuDevice *device, GpuTask *task, uint64_t timeout_ns) {
  uint64_t start_ns = gpu_clock_ns();
  if (timeout_ns == GPU_FOREVER) move_to_front(device->workers, task);
  for (uint64_t slice_ns = 0; !ends_within(device->workers, task, slice_ns);) {
    if (!staff(device, timeout_ns == GPU_FOREVER ? 0 : 1))
      return GPU_FAIL(&device->error, GPU_OUT_OF_MEMORY, "out of host memory for a thread to compile on");
    uint64_t spent_ns = gpu_clock_ns() - start_ns;
    if (spent_ns >= timeout_ns) return GPU_TIMEOUT;
    GPU_TRY(gpu_interrupt_check(&device->interrupt, &device->error));
    slice_ns = gpu_min(timeout_ns - spent_ns, GPU_WAIT_SLICE_NS);
  }
  return GPU_OK;
}

static bool is_spent(const GpuTask *task) {
  return task->stage == GPU_TASK_ENDED || (task->stage == GPU_TASK_QUEUED && task->pipeline->owners == 1);
}

GpuTask *gpu_workers_find_spent(GpuDevice *device) {
  gpu_mutex_lock(&device->workers->lock);
  GpuTask *task = device->workers->first;
  while (task && !is_spent(task)) task = task->next;
  gpu_mutex_unlock(&device->workers->lock);
  return task;
}

bool gpu_workers_remove(GpuDevice *device, GpuTask *task) {
  gpu_mutex_lock(&device->workers->lock);
  bool is_free = task->stage != GPU_TASK_RUNNING;
  if (is_free) *link_to(device->workers, task) = task->next;
  gpu_mutex_unlock(&device->workers->lock);
  return is_free;
}

void gpu_workers_halt(GpuDevice *device) {
  GpuWorkers *workers = device->workers;
  gpu_mutex_lock(&workers->roster);
  gpu_mutex_lock(&workers->lock);
  workers->is_halted = true;
  gpu_mutex_unlock(&workers->lock);
  for (int i = 0; i < GPU_MOST_WORKERS; i++) join(&workers->all[i]);
  gpu_mutex_unlock(&workers->roster);
}
