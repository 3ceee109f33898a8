package io.tenon.connect.converters.json.schema;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Numbers;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Compares one message with its registered schema, to find the amendments that it needs. */
final class MessageSurvey {
  private static final int MAX_UNLISTED = 1000;

  private final boolean keepsUnlisted;
  private final Map<Object, Map<String, Seen>> unlisted = new HashMap<>();
  private final Map<NumberPlace, Seen> numbers = new HashMap<>();
  private int unlistedCount;

  /** The values that a message has in one place of its schema. */
  private static final class Seen {
    private JsonKind kind = JsonKind.NULL;
    private int scale;
    private boolean integral = true;
    private boolean exceedsLong;
    private boolean exceedsDouble;

    void add(@Nullable Object value) {
      JsonKind found = value instanceof List ? JsonKind.OBJECT : JsonKind.ofValue(value);
      if (found != JsonKind.NULL) {
        kind = kind == JsonKind.NULL || kind == found ? found : JsonKind.OBJECT;
      }
      if (value instanceof Double real) {
        integral = false;
        scale = Double.isFinite(real) ? scaleWith(BigDecimal.valueOf(real)) : scale;
      } else if (value instanceof Number) {
        BigDecimal number = Numbers.toDecimal(value);
        scale = scaleWith(number);
        integral &= scale == 0;
        exceedsLong |= number.toBigInteger().bitLength() >= Long.SIZE;
        exceedsDouble |= !JsonScalarTypes.fitsDouble(number);
      }
    }

    /** Returns null if a long, or else a double, keeps every digit of the numbers. */
    @Nullable Integer decimalScale(boolean asIntegers) {
      if (asIntegers) {
        return exceedsLong ? 0 : null;
      }
      return exceedsDouble ? scale : null;
    }

    Amendments.Unlisted toUnlisted() {
      return new Amendments.Unlisted(kind, integral, decimalScale(integral));
    }

    private int scaleWith(BigDecimal number) {
      return Math.max(scale, number.stripTrailingZeros().scale());
    }
  }

  private record NumberPlace(Object identity, boolean integral) {}

  private MessageSurvey(boolean keepsUnlisted) {
    this.keepsUnlisted = keepsUnlisted;
  }

  /** The message must have been read without a schema, which also limits its depth. */
  static Amendments of(JsonShape root, @Nullable Object message, boolean keepsUnlisted) {
    MessageSurvey survey = new MessageSurvey(keepsUnlisted);
    survey.visit(root, message);
    Map<Object, NavigableMap<String, Amendments.Unlisted>> properties = new HashMap<>();
    survey.unlisted.forEach(
        (object, names) -> {
          NavigableMap<String, Amendments.Unlisted> sorted = new TreeMap<>();
          names.forEach((name, seen) -> sorted.put(name, seen.toUnlisted()));
          properties.put(object, sorted);
        });
    Map<Object, Integer> scales = new HashMap<>();
    survey.numbers.forEach(
        (number, seen) -> {
          Integer scale = seen.decimalScale(number.integral);
          if (scale != null) {
            scales.put(number.identity, scale);
          }
        });
    return new Amendments(properties, scales);
  }

  private void visit(JsonShape shape, @Nullable Object value) {
    JsonShape part = shape.byKind().get(JsonKind.ofValue(value));
    if (part == null) {
      return;
    }
    if (value instanceof Map<?, ?> object) {
      boolean isMap = part.isMap();
      object.forEach((name, each) -> visitProperty(part, isMap, (String) name, each));
    } else if (value instanceof List<?> elements) {
      elements.forEach(each -> visit(part.elements(), each));
    } else if (value instanceof Number && !part.statesConnectType()) {
      numbers
          .computeIfAbsent(
              new NumberPlace(part.identity(), part.isIntegral()), absent -> new Seen())
          .add(value);
    }
  }

  private void visitProperty(JsonShape object, boolean isMap, String name, @Nullable Object value) {
    JsonShape listed = isMap ? object.unlisted() : object.properties().get(name);
    if (listed != null) {
      visit(listed, value);
    } else if (keepsUnlisted) {
      Map<String, Seen> names =
          unlisted.computeIfAbsent(object.identity(), absent -> new HashMap<>());
      if (!names.containsKey(name) && ++unlistedCount > MAX_UNLISTED) {
        throw new BadRecordException(
            "the message has more than "
                + MAX_UNLISTED
                + " properties that its schema does not list");
      }
      Seen seen = names.computeIfAbsent(name, absent -> new Seen());
      if (object.typesUnlisted()) {
        visit(object.unlisted(), value);
      } else {
        seen.add(value);
      }
    }
  }
}
