package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Temporals;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Binds once for each pair of a key's and a row's schema. For use by one thread. */
final class Plans<P> {
  private static final Schema NONE = SchemaBuilder.string().name("no schema").build();

  private static final Schema NO_KEY = SchemaBuilder.string().name("no key").build();

  private final SchemaPlans<SchemaPlans<P>> byKey;

  /** A mistake that shows only beside a schema holds for all its records, so it fails the task. */
  Plans(String option, Temporals bareNumbers, boolean readsRow, Function<Scope, P> planner) {
    byKey =
        new SchemaPlans<>(
            key ->
                new SchemaPlans<>(
                    row -> {
                      try {
                        return planner.apply(
                            new Scope(type(key), readsRow ? type(row) : null, bareNumbers));
                      } catch (SqlMistake e) {
                        throw new MisconfigurationException(option + ": " + e.getMessage());
                      }
                    }));
  }

  P get(Input input) {
    Schema key = input.key.value() instanceof Struct struct ? struct.schema() : input.key.schema();
    return byKey
        .get(key == null && input.key.value() == null ? NO_KEY : requireNonNullElse(key, NONE))
        .get(requireNonNullElse(input.rowSchema, NONE));
  }

  private static Type type(Schema schema) {
    return schema.equals(NO_KEY) ? Type.NULL : Type.of(schema.equals(NONE) ? null : schema);
  }
}
