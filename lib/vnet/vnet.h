/* vnet's C interface, for C99 and for any language that can call C. docs/c.md is its manual.
 *
 * Texts and paths are UTF-8. A function that can fail returns a status, and sets the handle that it
 * would have made to NULL. Only a pointer whose comment says so may be NULL, apart from the
 * argument of a function that frees. Threads may share a handle wherever it is const.
 */
#ifndef VNET_VNET_H
#define VNET_VNET_H

#include <stddef.h>

#if !defined(_WIN32)
#define VNET_API __attribute__((visibility("default")))
#elif defined(VNET_BUILDING_C)
#define VNET_API __declspec(dllexport)
#else
#define VNET_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-use-using, performance-enum-size, readability-identifier-naming) */

/* The structs of Arrow's C data interface, which Arrow's own header defines. */
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

/* Gives the release, such as "0.3.0". */
VNET_API const char* vnet_version(void);

/* ---- Errors ---- */

/* The values up to 5 are the program's exit codes. */
typedef int vnet_status;
enum {
  VNET_OK = 0,
  VNET_GATE_FAILED = 1,  /* The command ran and has a result, but a gate failed. */
  VNET_BAD_USAGE = 2,    /* An argument, a request or a config is wrong. */
  VNET_BAD_FILE = 3,     /* Data or a model is missing, unreadable, unwritable or invalid. */
  VNET_DIVERGED = 4,     /* The loss or a weight stopped being finite. */
  VNET_NO_RESOURCES = 5, /* Memory has run out, or a module is not available. */
  VNET_BUG = 70,         /* The library has failed in a way that no input should cause. */
  VNET_CANCELLED = 130   /* The progress callback asked to stop. */
};

/* These give the place and the remedy of the calling thread's last failure, until its next one. */
VNET_API const char* vnet_error_message(void);
VNET_API const char* vnet_error_hint(void);

/* ---- Tables ---- */

/* Named columns of equal length. */
typedef struct vnet_table vnet_table;

VNET_API vnet_status vnet_table_create(vnet_table** table);
VNET_API void vnet_table_free(vnet_table* table);

/* Adds numbers or times from a plain array, which is not copied and must outlive the table.
 * `format` names their type as Arrow does: "g" is double, "f" float, "i" int32_t, "l" int64_t and
 * "tdD" an int32_t of days since 1970. A NaN is missing. So is each row whose byte in `gaps` is not
 * 0; `gaps` may be NULL. */
VNET_API vnet_status vnet_table_add_values(vnet_table* table, const char* name, const char* format,
                                           const void* values, const unsigned char* gaps,
                                           size_t rows);

/* How texts are read. */
typedef int vnet_reading;
enum {
  VNET_AS_CELLS = 0,     /* As in a CSV file, so they may turn out to be numbers or dates. */
  VNET_AS_STRINGS = 1,   /* Digits alone are a code, and "NA" among other texts is a value. */
  VNET_AS_CATEGORIES = 2 /* As categories, whatever they hold. */
};

/* Adds a copy of texts. One that is NULL or empty is missing. */
VNET_API vnet_status vnet_table_add_texts(vnet_table* table, const char* name,
                                          const char* const* texts, size_t rows,
                                          vnet_reading reading);

/* Adds a copy of cells that differ in type, as a spreadsheet's do. A row whose number is NaN has
 * its text, which is read as in a CSV file. */
VNET_API vnet_status vnet_table_add_mixed(vnet_table* table, const char* name,
                                          const char* const* texts, const double* numbers,
                                          size_t rows);

/* These add a column from Arrow without copying it. If `name` is NULL they take record batches, and
 * add a column for each field. They take over the structs, even if they fail. */
VNET_API vnet_status vnet_table_add_arrow(vnet_table* table, const char* name,
                                          struct ArrowSchema* schema, struct ArrowArray* array);
VNET_API vnet_status vnet_table_add_arrow_stream(vnet_table* table, const char* name,
                                                 struct ArrowArrayStream* stream);

/* ---- Models ---- */

typedef struct vnet_model vnet_model;

VNET_API vnet_status vnet_model_load(const char* path, vnet_model** model);
/* Replaces the file in one step, or leaves it as it was. */
VNET_API vnet_status vnet_model_save(const vnet_model* model, const char* path);
VNET_API void vnet_model_free(vnet_model* model);

/* These convert between a model and the bytes of its file. */
VNET_API vnet_status vnet_model_decode(const char* bytes, size_t size, vnet_model** model);
VNET_API vnet_status vnet_model_encode(const vnet_model* model, char** bytes, size_t* size);
VNET_API void vnet_bytes_free(char* bytes);

/* ---- Commands ---- */

/* A table or a model that a command takes by name. The other pointer is NULL. */
typedef struct vnet_input {
  const char* name;
  const vnet_table* table;
  const vnet_model* model;
} vnet_input;

typedef struct vnet_progress {
  const char* phase; /* Such as "training". */
  double share;      /* The part of the phase that is done, from 0 to 1. */
  void* context;     /* What was passed to vnet_run. */
} vnet_progress;

/* Is called several times a second during long work, on the thread that called vnet_run. Any other
 * result than 0 cancels the command. */
typedef int (*vnet_callback)(const vnet_progress* progress);

typedef struct vnet_result vnet_result;

/* Runs a command such as "train" or "predict", whose `request` is a JSON object. `callback` and
 * `context` may be NULL, and so may `inputs` if there are none. There is a result to be freed after
 * VNET_OK and after VNET_GATE_FAILED. */
VNET_API vnet_status vnet_run(const char* command, const char* request, const vnet_input* inputs,
                              size_t input_count, vnet_callback callback, void* context,
                              vnet_result** result);

/* The text and the values, which stand row after row, live as long as the result. */
VNET_API vnet_status vnet_result_json(const vnet_result* result, const char** json);
VNET_API vnet_status vnet_result_array(const vnet_result* result, const char* name,
                                       const double** values, size_t* rows, size_t* columns);
/* Gives the model that the command made, as a new handle that may outlive the result. */
VNET_API vnet_status vnet_result_model(const vnet_result* result, vnet_model** model);
VNET_API void vnet_result_free(vnet_result* result);

/* ---- Predicting with low latency ---- */

/* Does what the command "predict" does without keys, but into the caller's arrays and with no JSON.
 * `outputs` has `output_count` values, which must be the table's rows times the model's outputs.
 * `classes` gets each row's class, or -1. `findings` gets a result only if there is any to tell,
 * and else NULL. Those two may be NULL. `threads` of 0 stands for all cores. */
VNET_API vnet_status vnet_predict(const vnet_model* model, const vnet_table* table, size_t threads,
                                  double* outputs, size_t output_count, ptrdiff_t* classes,
                                  vnet_result** findings);

/* Predicts one row at a time, and allocates nothing while at most `callers` threads do so at once.
 * It may outlive its model. */
typedef struct vnet_predictor vnet_predictor;

VNET_API vnet_status vnet_predictor_create(const vnet_model* model, size_t callers,
                                           vnet_predictor** predictor);
VNET_API void vnet_predictor_free(vnet_predictor* predictor);

/* Gives the number that stands for a category, a date or any other cell of a column. */
VNET_API vnet_status vnet_predictor_code(const vnet_predictor* predictor, const char* column,
                                         const char* cell, double* number);

/* Takes a number or NaN for each of the model's features, and writes each of its outputs. `label`
 * gets the class, or NULL if the model picks none, and lives as long as the predictor. A caller
 * that needs no label may pass NULL. */
VNET_API vnet_status vnet_predictor_predict(const vnet_predictor* predictor, const double* features,
                                            size_t feature_count, double* outputs,
                                            size_t output_count, const char** label);

/* ---- The command line ---- */

/* Lets a host with an Arrow of its own read and write Parquet. Each function returns NULL, or a
 * message that stays valid until vnet_main returns. They may be called on any thread. */
typedef struct vnet_parquet {
  /* Counts the file's rows, and adds each of its fields to the table as an Arrow array without
   * rows. `file` is for the host's own handle. */
  const char* (*open_file)(const char* path, void** file, size_t* rows, vnet_table* fields);
  const char* (*select_fields)(void* file, const size_t* indices, size_t count);
  /* Adds the next rows of the selected fields to the table, and counts them. 0 rows end the file.
   */
  const char* (*read_batch)(void* file, size_t* rows, vnet_table* batch);
  const char* (*close_file)(void* file);
  /* Makes a file's bytes from JSON Lines, and keeps them until it is called again. `fields` is a
   * JSON list of [name, type], where a type is "float64", "int64", "bool" or "string". */
  const char* (*encode)(const char* fields, const char* lines, size_t lines_size,
                        const char** bytes, size_t* size);
} vnet_parquet;

/* Does all that the program vnet does with these words, of which the first is its name. So it
 * prints, handles signals and may end the process. `parquet` may be NULL. */
VNET_API vnet_status vnet_main(const char* const* words, size_t count, const vnet_parquet* parquet,
                               int* exit_code);

/* NOLINTEND(modernize-use-using, performance-enum-size, readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif
