/* Trains on columns in memory, saves the model, and predicts a table and then a single row.
 *
 *   cc -std=c99 train_and_predict.c $(pkg-config --cflags --libs vnet)
 */
#include <stdio.h>
#include <stdlib.h>
#include <vnet/vnet.h>

enum { ROWS = 400 };

static void check(vnet_status status) {
  if (status == VNET_OK) return;
  fprintf(stderr, "%s\n  hint: %s\n", vnet_error_message(), vnet_error_hint());
  exit(status);
}

static int show_progress(const vnet_progress* progress) {
  fprintf(stderr, "\r%s %3.0f%%", progress->phase, 100 * progress->share);
  return 0; /* Any other value would cancel the training. */
}

/* Parcels are late if they are heavy, and by rail a little sooner. */
static vnet_table* make_parcels(void) {
  static double mass[ROWS]; /* The table does not copy numbers, so they must outlive it. */
  const char *carrier[ROWS], *status[ROWS];
  for (int i = 0; i < ROWS; ++i) {
    mass[i] = (i * 37 % 199) / 10.0;
    carrier[i] = i % 3 == 0 ? "rail" : "road";
    status[i] = mass[i] > (i % 3 == 0 ? 8 : 12) ? "late" : "on time";
  }
  vnet_table* table;
  check(vnet_table_create(&table));
  check(vnet_table_add_values(table, "mass", "g", mass, NULL, ROWS));
  check(vnet_table_add_texts(table, "carrier", carrier, ROWS, VNET_AS_CATEGORIES));
  check(vnet_table_add_texts(table, "status", status, ROWS, VNET_AS_CATEGORIES));
  return table;
}

static vnet_model* train(const vnet_table* table) {
  const char* request = "{\"target\": \"status\", \"fast\": true, \"config\": {\"seed\": 1}}";
  const vnet_input data = {"data", table, NULL};
  vnet_result* result;
  vnet_model* model;
  check(vnet_run("train", request, &data, 1, show_progress, NULL, &result));
  check(vnet_result_model(result, &model));
  vnet_result_free(result);
  return model;
}

static void predict_table(const vnet_model* model, const vnet_table* table) {
  const vnet_input inputs[] = {{"model", NULL, model}, {"data", table, NULL}};
  vnet_result* result;
  const double* probabilities;
  size_t rows, classes;
  check(vnet_run("predict", "{}", inputs, 2, NULL, NULL, &result));
  check(vnet_result_array(result, "predictions", &probabilities, &rows, &classes));
  printf("\nthe last of %zu parcels is late with probability %.2f\n", rows,
         probabilities[(rows - 1) * classes]);
  vnet_result_free(result);
}

static void predict_row(const vnet_model* model) {
  vnet_predictor* predictor;
  double row[2] = {17.5, 0}, probabilities[2];
  const char* label;
  check(vnet_predictor_create(model, 1, &predictor));
  check(vnet_predictor_code(predictor, "carrier", "rail", &row[1]));
  check(vnet_predictor_predict(predictor, row, 2, probabilities, 2, &label));
  printf("a heavy parcel by rail is %s\n", label);
  vnet_predictor_free(predictor);
}

int main(void) {
  vnet_table* table = make_parcels();
  vnet_model* model = train(table);
  check(vnet_model_save(model, "parcels.safetensors"));
  predict_table(model, table);
  predict_row(model);
  vnet_model_free(model);
  vnet_table_free(table);
  return 0;
}
