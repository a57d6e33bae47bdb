// Compiler input of a realistic kind and size: the stb and xxHash libraries, which are headers.
// main() takes a picture through those that need no input file, and prints a hash at each stage.
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#define XXH_IMPLEMENTATION
#define XXH_STATIC_LINKING_ONLY

// Not every target selects thread-local storage, prefetches or vector intrinsics.
#define STBI_NO_THREAD_LOCALS
#define XXH_NO_PREFETCH
#define XXH_VECTOR 0

#include <stdio.h>
#include <string.h>

#include <stb/stb_dxt.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_perlin.h>
#include <stb/stb_rect_pack.h>
#include <stb/stb_truetype.h>
#include <stb/stb_vorbis.h>
#include <xxhash.h>

enum { SIDE = 80, RGBA = 4, TILES = 24 };

static unsigned char clouds[SIDE][SIDE][RGBA];

struct file {
  int length;
  unsigned char bytes[2 * sizeof clouds];
};

static void report(const char *stage, const void *data, size_t length) {
  printf("%-8s %6zu bytes  %08x %016llx\n", stage, length, XXH32(data, length, 0),
         (unsigned long long)XXH3_64bits(data, length));
}

static void paint(void) {
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      for (int channel = 0; channel < RGBA; channel++)
        clouds[y][x][channel] =
            128 + 60 * stb_perlin_fbm_noise3(x / 17.f, y / 13.f, channel / 3.f, 2, .5f, 3);
  report("noise", clouds, sizeof clouds);
}

static void append(void *context, void *data, int length) {
  struct file *file = context;
  memcpy(file->bytes + file->length, data, length);
  file->length += length;
}

static void decode(const char *format, const struct file *file) {
  int width, height, channels;
  report(format, file->bytes, file->length);
  void *pixels = stbi_load_from_memory(file->bytes, file->length, &width, &height, &channels, RGBA);
  report("decoded", pixels, sizeof clouds);
  stbi_image_free(pixels);
}

// The BMP and TGA writers are variadic, which MIR cannot express (see docs/programs.md).
static void encode(void) {
  static struct file png, jpeg;
  stbi_write_png_to_func(append, &png, SIDE, SIDE, RGBA, clouds, 0);
  decode("png", &png);
  stbi_write_jpg_to_func(append, &jpeg, SIDE, SIDE, RGBA, clouds, 70);
  decode("jpeg", &jpeg);
}

static void make_texture(void) {
  unsigned char thumbnail[4][4][RGBA], texture[16];
  stbir_resize_uint8(&clouds[0][0][0], SIDE, SIDE, 0, &thumbnail[0][0][0], 4, 4, 0, RGBA);
  report("resized", thumbnail, sizeof thumbnail);
  stb_compress_dxt_block(texture, &thumbnail[0][0][0], 1, STB_DXT_HIGHQUAL);
  report("dxt", texture, sizeof texture);
}

static void pack_tiles(void) {
  static stbrp_node skyline[SIDE];
  static stbrp_rect tiles[TILES];
  stbrp_context atlas;
  for (int i = 0; i < TILES; i++) {
    tiles[i].w = 1 + clouds[i][0][0] % 19;
    tiles[i].h = 1 + clouds[0][i][1] % 23;
  }
  stbrp_init_target(&atlas, SIDE, SIDE, skyline, SIDE);
  stbrp_pack_rects(&atlas, tiles, TILES);
  report("packed", tiles, sizeof tiles);
}

int main(void) {
  paint();
  encode();
  make_texture();
  pack_tiles();
}
