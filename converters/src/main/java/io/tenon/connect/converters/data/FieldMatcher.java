package io.tenon.connect.converters.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/** Matches the names in a value to a Struct's fields: exactly, or else in any letter case. */
public final class FieldMatcher {
  /** The result for a name that matches no field. */
  public static final int NONE = -1;

  private static final int SEVERAL = -2;
  private static final byte LOOSE = 1;
  private static final byte CONTESTED = 2;
  private static final byte EXACT = 3;

  private final List<Field> fields;
  private final boolean refusesUnknown;
  private final UnaryOperator<String> normalizer;
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Names that do not match exactly are compared after {@code normalizer} has been applied. */
  public FieldMatcher(Schema struct, boolean refusesUnknown, UnaryOperator<String> normalizer) {
    this.fields = struct.fields();
    this.refusesUnknown = refusesUnknown;
    this.normalizer = normalizer;
    for (Field field : fields) {
      exact.put(field.name(), field.index());
      loose.merge(normalizer.apply(field.name()), field.index(), (first, second) -> SEVERAL);
    }
  }

  /** Returns a matcher for which a name in another letter case is an unknown one. */
  public static FieldMatcher exact(Schema struct, boolean refusesUnknown) {
    FieldMatcher matcher = new FieldMatcher(struct, refusesUnknown, name -> name);
    matcher.loose.clear();
    return matcher;
  }

  /** Spells a name as Confluent's converters do under {@code scrub.invalid.names}. */
  public static String scrub(String name) {
    String encoded = URLEncoder.encode(name, UTF_8).replaceAll("\\W", "_");
    return encoded.isEmpty() || Character.isDigit(encoded.charAt(0)) ? "x" + encoded : encoded;
  }

  /** Starts to match one value. */
  public Match start() {
    return new Match();
  }

  /** The state of matching the names of one value. */
  public final class Match {
    private final byte[] states = new byte[fields.size()];

    private Match() {}

    /** The index of the field that takes the value under this name, or {@link #NONE}. */
    public int claim(String name) {
      Integer index = exact.get(name);
      if (index != null) {
        if (states[index] == LOOSE || states[index] == CONTESTED) {
          unknown("another spelling of " + Names.quote(name));
        }
        states[index] = EXACT;
        return index;
      }
      index = loose.get(normalizer.apply(name));
      if (index == null || (index != SEVERAL && states[index] == EXACT)) {
        return unknown(Names.quote(name));
      } else if (index == SEVERAL) {
        throw new BadRecordException(
            Names.quote(name) + " matches several fields; spell it exactly as one of them");
      }
      states[index] = states[index] == 0 ? LOOSE : CONTESTED;
      return index;
    }

    public boolean isEmpty() {
      return IntStream.range(0, states.length).allMatch(index -> states[index] == 0);
    }

    /** Ends the match, and calls {@code fill} for each unmatched field that has a default. */
    public void finish(Consumer<Field> fill) {
      for (int i = 0; i < states.length; i++) {
        Field field = fields.get(i);
        if (states[i] == CONTESTED) {
          throw problem(field, "several names match the field, and none of them exactly");
        } else if (states[i] == 0 && field.schema().defaultValue() != null) {
          fill.accept(field);
        } else if (states[i] == 0 && !field.schema().isOptional()) {
          throw problem(field, "the field is required, and missing");
        }
      }
    }

    private int unknown(String name) {
      if (refusesUnknown) {
        throw new BadRecordException(
            "the schema has no field for " + name + "; add one, or set unknown.fields=ignore");
      }
      return NONE;
    }
  }

  private static BadRecordException problem(Field field, String problem) {
    return ValuePaths.inField(field.name(), new BadRecordException(problem));
  }
}
