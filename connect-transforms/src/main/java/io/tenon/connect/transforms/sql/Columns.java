package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.plugin.Spelling;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.record.UnavailableValue;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.KafkaEnvelope;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Rows;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Binds names to the fields of a record's value, or failing that of its key. */
final class Columns {
  private static final Logger LOG = LoggerFactory.getLogger(Columns.class);
  private static final int ABSENCES_BEFORE_WARNING = 100;

  private Columns() {}

  /** A column that is computed with, which Debezium's marker of an unchanged value cannot be. */
  static Expression operand(Scope scope, Place place, String name) {
    Type row = scope.row;
    if (scope.key.kind() == Kind.NULL
        && row != null
        && row.kind() == Kind.STRUCT
        && Members.find(row, place, name) == null) {
      return lacking(place, name, row);
    }
    Expression column = bare(scope, place, name);
    if (column.kind().isNumber() || column.kind() == Kind.BOOLEAN) {
      return column;
    }
    Coercion known =
        value -> {
          if (UnavailableValue.is(value)) {
            throw place.blame(UnavailableValue.PROBLEM);
          }
          return value;
        };
    return new Expression(column.type(), column.code().then(known), null, column.verbatim());
  }

  static Expression bare(Scope scope, Place place, String name) {
    Type row = scope.row;
    if (row == null) {
      return Members.named(key(scope), place, name);
    }
    requireFields(row, place);
    Expression inKey = inKey(scope, place, name);
    if (row.kind() != Kind.STRUCT) {
      return ofMap(row.member(), place, name, inKey);
    }
    Field field = Members.find(row, place, name);
    if (field != null) {
      return of(field);
    } else if (inKey != null && scope.key.kind() == Kind.STRUCT) {
      return inKey;
    } else if (scope.key.kind() == Kind.NULL) {
      requireNoNearMiss(place, name, row);
      // Other records' keys may have the column, and this record must not depend on having met one.
      LOG.warn(
          "A record has no key, and its value lacks the column {}, which is null there", place);
      return Expression.NULL;
    }
    throw Members.absent(
        place,
        name,
        row,
        scope.key.kind() == Kind.STRUCT ? ", and the key has " + Members.names(scope.key) : "");
  }

  /**
   * A name that a record with no key lacks. It may be misspelt, or be in the keys of other records,
   * so it can neither be null in silence nor fail the task.
   */
  private static Expression lacking(Place place, String name, Type row) {
    requireNoNearMiss(place, name, row);
    String problem = Members.absent(place, name, row, ", and the record has no key").getMessage();
    return new Expression(
        Type.NULL,
        input -> {
          throw new BadRecordException(String.valueOf(problem));
        });
  }

  private static void requireNoNearMiss(Place place, String name, Type row) {
    if (!Spelling.suggestion(name, Members.names(row)).isEmpty()) {
      throw Members.absent(place, name, row, " (a column of the key is ROWKEY->" + name + ")");
    }
  }

  /** A field of a row that is a Struct. */
  static Expression of(Field field) {
    return Expression.verbatim(
        Type.of(field.schema()), input -> Rows.get((Struct) requireNonNull(input.row), field));
  }

  /** The whole row of a record that has no Struct. */
  static Expression row(Scope scope, Place place) {
    Type row = requireNonNull(scope.row);
    requireFields(row, place);
    return Expression.verbatim(row, input -> map(input, place));
  }

  static Expression key(Scope scope) {
    return new Expression(scope.key, input -> input.key.value(), null, scope.key.schema() == null);
  }

  /** What ksqlDB calls a pseudo column, or null for any other word. */
  static @Nullable Node pseudo(String word) {
    return switch (word) {
      case "ROWKEY" -> Columns::key;
      case "ROWTOPIC" -> scope -> new Expression(Type.STRING, input -> input.record.topic());
      case "ROWTIME" -> scope -> new Expression(Type.BIGINT, input -> input.record.timestamp());
      case "ROWPARTITION" ->
          scope -> new Expression(Type.INT, input -> input.record.kafkaPartition());
      case "ROWOFFSET" ->
          scope -> new Expression(Type.BIGINT, input -> Position.offset(input.record));
      default -> null;
    };
  }

  private static void requireFields(Type row, Place place) {
    if (row.kind() != Kind.STRUCT && row.kind() != Kind.MAP && row.kind() != Kind.ANY) {
      throw place.mistake(noFields(row.kind() == Kind.BYTES ? "bytes" : "a bare " + row));
    }
  }

  private static Map<?, ?> map(Input input, Place place) {
    if (input.row instanceof Map<?, ?> map) {
      return map;
    } else if (input.row instanceof byte[] || input.row instanceof ByteBuffer) {
      throw new MisconfigurationException(place + ": " + noFields("bytes"));
    }
    throw place.blame(noFields("a bare " + Type.ofValue(requireNonNull(input.row))));
  }

  private static String noFields(String value) {
    return "the value is "
        + value
        + ", not a row with fields; set value.format to JSON or AVRO to have it parsed, or use a"
        + " converter that gives fields";
  }

  private static @Nullable Expression inKey(Scope scope, Place place, String name) {
    if (scope.key.kind() == Kind.STRUCT) {
      return Members.find(scope.key, place, name) == null
          ? null
          : Members.named(key(scope), place, name);
    }
    return scope.key.kind() == Kind.ANY
        ? Expression.verbatim(
            Type.ANY,
            input -> input.key.value() instanceof Map<?, ?> map ? Rows.entry(map, name) : null)
        : null;
  }

  private static Expression ofMap(
      Type member, Place place, String name, @Nullable Expression inKey) {
    Evaluator fallback =
        inKey == null || member.kind() != Kind.ANY ? input -> null : inKey.untyped();
    Evaluator code =
        new Evaluator() {
          private int absencesUntilWarning = ABSENCES_BEFORE_WARNING;

          @Override
          public @Nullable Object evaluate(Input input) {
            Map<?, ?> row = map(input, place);
            Object value = row.get(name);
            String spelling = value == null ? Names.keyIn(row, name) : name;
            if (value == null) {
              value = spelling == null ? fallback.evaluate(input) : row.get(spelling);
            }
            // With no schema, a misspelt name cannot be told from a key that is absent.
            if (spelling != null || value != null) {
              absencesUntilWarning = 0;
            } else if (KafkaEnvelope.is(row)) {
              throw KafkaEnvelope.notUnwrapped();
            } else if (absencesUntilWarning > 0 && --absencesUntilWarning == 0) {
              LOG.warn(
                  "The first {} records lack the column {}; check its spelling",
                  ABSENCES_BEFORE_WARNING,
                  place);
            }
            return value;
          }
        };
    return new Expression(member, code, null, member.kind() == Kind.ANY);
  }
}
