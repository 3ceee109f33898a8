package io.tenon.connect.core.vector;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.NestedCoercions;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.TypeMismatch;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.ValueType;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable vector of finite single-precision numbers, which is what the vector types of
 * PostgreSQL and MySQL hold. Only the elements that a value lists are kept, so a sparse vector of
 * many dimensions stays small.
 */
public final class FloatVector {
  /**
   * Gives a {@link FloatVector}. It reads an array of numbers, which is also what Debezium's
   * FloatVector and DoubleVector are, Debezium's SparseDoubleVector, and the texts {@code [1,0,2]}
   * and <code>{1:1,3:2}/3</code>. Each number is rounded to the nearest float.
   */
  public static final ValueType TYPE = UnionValues.unwrapping(source -> FloatVector::read);

  /** The most dimensions of a vector that is written in full. */
  public static final int MAX_DENSE_DIMENSIONS = 65_535;

  private static final Pattern SPARSE = Pattern.compile("\\{([^}]*+)}\\s*+/\\s*+(\\d{1,10})");
  private static final Coercion TO_FLOAT = Numbers.FLOAT32.from(null);
  private static final Coercion TO_POSITION = Numbers.integer(1, Integer.MAX_VALUE).from(null);

  private final int dimensions;

  /** The position of each of the values, ascending from 0. */
  private final int[] positions;

  private final float[] values;

  private FloatVector(int dimensions, int[] positions, float[] values) {
    this.dimensions = dimensions;
    this.positions = positions;
    this.values = values;
  }

  /** Returns whether the value has the fields of Debezium's SparseDoubleVector. */
  public static boolean isSparse(@Nullable Object value) {
    return Rows.get(value, "dimensions") instanceof Number && Rows.get(value, "vector") != null;
  }

  public int dimensions() {
    return dimensions;
  }

  /** Returns every element, zeros included. */
  public float[] toArray() {
    if (dimensions > MAX_DENSE_DIMENSIONS) {
      throw new BadRecordException(
          "the vector has more than " + MAX_DENSE_DIMENSIONS + " dimensions");
    }
    float[] all = new float[dimensions];
    for (int i = 0; i < values.length; i++) {
      all[positions[i]] = values[i];
    }
    return all;
  }

  /** Returns text such as {@code [1.0,0.0,2.0]}. */
  public String denseText() {
    StringBuilder text = new StringBuilder("[");
    for (float value : toArray()) {
      text.append(text.length() > 1 ? "," : "").append(value);
    }
    return text.append(']').toString();
  }

  /** Returns text such as <code>{1:1.0,3:2.0}/3</code>, whose positions count from 1. */
  public String sparseText() {
    StringBuilder text = new StringBuilder("{");
    for (int i = 0; i < values.length; i++) {
      if (values[i] != 0) {
        text.append(text.length() > 1 ? "," : "").append(positions[i] + 1);
        text.append(':').append(values[i]);
      }
    }
    return text.append("}/").append(dimensions).toString();
  }

  private static FloatVector read(Object value) {
    if (value instanceof List<?> elements) {
      return dense(elements);
    } else if (value instanceof String text) {
      return parse(text.strip());
    } else if (isSparse(value)) {
      return sparse(
          requireNonNull(Rows.get(value, "dimensions")),
          entries(requireNonNull(Rows.get(value, "vector"))));
    }
    throw TypeMismatch.expected("a vector", value);
  }

  /** Kafka's JsonConverter writes a map whose keys are numbers as an array of pairs. */
  private static List<? extends List<?>> entries(Object map) {
    return map instanceof List<?> pairs
        ? pairs.stream().map(pair -> pair instanceof List<?> two ? two : List.of()).toList()
        : NestedCoercions.map(map).entrySet().stream()
            .map(entry -> Arrays.<Object>asList(entry.getKey(), entry.getValue()))
            .toList();
  }

  private static FloatVector parse(String text) {
    if (text.startsWith("[") && text.endsWith("]")) {
      return dense(split(text.substring(1, text.length() - 1), ","));
    }
    Matcher sparse = SPARSE.matcher(text);
    if (!sparse.matches()) {
      throw TypeMismatch.expected("a vector such as [1,0,2] or {1:1,3:2}/3", text);
    }
    return sparse(
        sparse.group(2), split(sparse.group(1), ",").stream().map(e -> split(e, ":")).toList());
  }

  private static List<String> split(String text, String separator) {
    return text.isBlank() ? List.of() : List.of(text.split(separator, -1));
  }

  private static FloatVector dense(List<?> elements) {
    float[] values = new float[elements.size()];
    int next = 0;
    for (Object element : elements) {
      values[next++] = element(element);
    }
    return new FloatVector(values.length, IntStream.range(0, values.length).toArray(), values);
  }

  private static FloatVector sparse(Object size, List<? extends List<?>> entries) {
    int dimensions = position(size);
    SortedMap<Integer, Float> sorted = new TreeMap<>();
    for (List<?> entry : entries) {
      if (entry.size() != 2 || entry.get(0) == null) {
        throw new BadRecordException("each entry of a sparse vector needs a position and a number");
      }
      int position = position(entry.get(0));
      if (position > dimensions || sorted.put(position - 1, element(entry.get(1))) != null) {
        throw new BadRecordException(
            "a position of the sparse vector is repeated, or is beyond its dimensions");
      }
    }
    FloatVector listed = dense(List.copyOf(sorted.values()));
    return new FloatVector(
        dimensions, sorted.keySet().stream().mapToInt(Integer::intValue).toArray(), listed.values);
  }

  private static int position(Object number) {
    return ((Long) TO_POSITION.apply(number)).intValue();
  }

  private static float element(@Nullable Object number) {
    float value = number == null ? Float.NaN : (Float) TO_FLOAT.apply(number);
    if (!Float.isFinite(value)) {
      throw new BadRecordException("a vector cannot hold null, NaN or infinity");
    }
    return value;
  }
}
