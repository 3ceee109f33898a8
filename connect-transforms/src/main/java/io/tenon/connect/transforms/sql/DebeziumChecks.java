package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Temporals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Field;
import org.jspecify.annotations.Nullable;

/**
 * Refuses what a sink would refuse in Debezium's events with no schemas: text that may be a decimal
 * in base64, and a time whose unit is in doubt. SQL must do that itself, because its result shows
 * no trace of the doubt.
 */
final class DebeziumChecks {
  private DebeziumChecks() {}

  /** The operand, checked before a parameter reads it. */
  static Expression before(Parameter parameter, Expression operand, Call call) {
    if (parameter.equals(Parameter.TIME)) {
      return before(Type.TIME, operand, call);
    } else if (parameter.equals(Parameter.TIMESTAMP)) {
      return before(Type.TIMESTAMP, operand, call);
    }
    return List.of(Parameter.INTEGER, Parameter.DECIMAL, Parameter.DOUBLE).contains(parameter)
        ? before(Type.ANY_DECIMAL, operand, call)
        : operand;
  }

  /** The call, with each operand checked as a number. */
  static Call ofNumbers(Call call) {
    Call checked = call;
    for (int i = 0; i < call.operands().size(); i++) {
      checked = checked.replacing(i, before(Type.ANY_DECIMAL, call.operand(i), call));
    }
    return checked;
  }

  /** The operand, checked before it is read as the target. */
  static Expression before(Type target, Expression operand, Call call) {
    // A number is one already, and a statement that computes a time has chosen its unit.
    boolean isSettled =
        target.kind().isTemporal() ? operand.column().isEmpty() : operand.kind().isNumber();
    Consumer<@Nullable Object> check =
        isSettled || operand.type().schema() != null || operand.literal() != null
            ? null
            : plan(target, call.reading(operand).bareNumbers());
    if (check == null) {
      return operand;
    }
    Evaluator code =
        input -> {
          Object value = operand.code().evaluate(input);
          try {
            if (input.isFromDebezium()) {
              check.accept(value);
            }
          } catch (BadRecordException e) {
            throw e.at(call.place().toString());
          }
          return value;
        };
    return new Expression(operand.type(), code, null, false, operand.column());
  }

  /** Null if nothing that is read as this type is in doubt. */
  private static @Nullable Consumer<@Nullable Object> plan(Type target, Temporals times) {
    return switch (target.kind()) {
      case INT, BIGINT, DOUBLE -> number(null);
      case DECIMAL -> number(target.scale() == Type.UNKNOWN ? null : target.scale());
      case TIME -> time(times.time().from(DebeziumJson.UNKNOWN.schema()));
      case TIMESTAMP -> time(times.instant().from(DebeziumJson.UNKNOWN.schema()));
      case ARRAY, MAP -> members(plan(target.member(), times));
      case STRUCT -> fields(target, times);
      default -> null;
    };
  }

  private static Consumer<@Nullable Object> number(@Nullable Integer scale) {
    return value -> {
      if (value instanceof String) {
        DebeziumJson.UNKNOWN.forNumber(value, scale);
      }
    };
  }

  private static Consumer<@Nullable Object> time(Coercion reader) {
    return value -> {
      if (value instanceof Number) {
        reader.apply(value);
      }
    };
  }

  private static @Nullable Consumer<@Nullable Object> members(
      @Nullable Consumer<@Nullable Object> check) {
    if (check == null) {
      return null;
    }
    return value -> {
      if (value instanceof List<?> list) {
        list.forEach(check);
      } else if (value instanceof Map<?, ?> map) {
        map.values().forEach(check);
      }
    };
  }

  private static Consumer<@Nullable Object> fields(Type struct, Temporals times) {
    List<Consumer<Map<?, ?>>> checks = new ArrayList<>();
    for (Field field : struct.fields()) {
      Consumer<@Nullable Object> check = plan(Type.of(field.schema()), times);
      if (check != null) {
        checks.add(map -> check.accept(Rows.entry(map, field.name())));
      }
    }
    return value -> {
      if (value instanceof Map<?, ?> map) {
        checks.forEach(check -> check.accept(map));
      }
    };
  }
}
