package io.tenon.connect.converters.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.FieldMatcher;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/**
 * Reads an object into a Struct. It expects the names of an earlier object, in their order, and at
 * first those of the schema. As long as they come, they are compared as bytes, which is much faster
 * than decoding and matching them.
 */
final class StructReader implements JsonValueReader {
  private static final int MAX_EXPECTED_NAMES = 1000;

  /** Objects may alternate between layouts, so a new one is learnt only after this many misses. */
  private static final int MISSES_PER_LAYOUT = 64;

  private final Schema schema;
  private final Field[] fields;
  private final JsonValueReader[] readers;
  private final FieldMatcher matcher;
  private final AllocationLimit allocations;
  private final int size;
  private NameLayout expected;
  private int misses;

  /**
   * The names of an object, and what they have matched.
   *
   * @param indexes the field of each name, or {@link FieldMatcher#NONE}
   * @param defaulted the fields that such an object lacks, and that have a default
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record NameLayout(SerializedString[] names, int[] indexes, List<Field> defaulted) {}

  StructReader(Schema schema, JsonReadPlans.Settings settings) {
    this(schema, settings, new FieldMatcher(schema, settings.refusesUnknown(), name -> name));
  }

  StructReader(Schema schema, JsonReadPlans.Settings settings, FieldMatcher matcher) {
    this.schema = schema;
    allocations = settings.allocations();
    size = AllocationLimit.ofStruct(schema);
    fields = schema.fields().stream().map(Rows::nameless).toArray(Field[]::new);
    readers =
        schema.fields().stream()
            .map(field -> JsonReadPlans.of(field.schema(), settings.forField(field.name())))
            .toArray(JsonValueReader[]::new);
    this.matcher = matcher;
    expected =
        new NameLayout(
            JsonText.names(schema), IntStream.range(0, fields.length).toArray(), List.of());
  }

  @Override
  public Object read(JsonParser in) throws IOException {
    if (!in.isExpectedStartObjectToken()) {
      throw notAnObject(in);
    }
    allocations.spend(size);
    Struct struct = new Struct(schema);
    NameLayout layout = expected;
    int matched = 0;
    while (matched < layout.names.length && in.nextFieldName(layout.names[matched])) {
      in.nextToken();
      int index = layout.indexes[matched++];
      if (index == FieldMatcher.NONE) {
        in.skipChildren();
        continue;
      }
      Object value = readers[index].read(in);
      if (value != null) {
        struct.put(fields[index], value);
      }
    }
    if (matched < layout.names.length || in.nextToken() != JsonToken.END_OBJECT) {
      readRest(in, struct, matched);
    } else if (!layout.defaulted.isEmpty()) {
      layout.defaulted.forEach(field -> struct.put(field, field.schema().defaultValue()));
    }
    return struct;
  }

  /** Reads the members after the first {@code matched}, which had the expected names. */
  private void readRest(JsonParser in, Struct struct, int matched) throws IOException {
    FieldMatcher.Match match = matcher.start();
    List<String> names = misses++ % MISSES_PER_LAYOUT == 0 ? new ArrayList<>() : null;
    int envelopeNames = 0;
    for (int i = 0; i < matched || in.hasToken(JsonToken.FIELD_NAME); i++) {
      String name = i < matched ? expected.names[i].getValue() : in.currentName();
      int index = match.claim(name);
      envelopeNames +=
          index == FieldMatcher.NONE && (name.equals("schema") || name.equals("payload")) ? 1 : 0;
      if (names != null && names.size() <= MAX_EXPECTED_NAMES) {
        names.add(name);
      }
      if (i >= matched) {
        readMember(in, struct, index);
      }
    }
    if (envelopeNames == 2 && in.getParsingContext().inRoot() && match.isEmpty()) {
      throw new BadRecordException("the message is Kafka's envelope; set schemas.enable=true");
    }
    match.finish(field -> struct.put(field, field.schema().defaultValue()));
    if (names != null) {
      learn(names);
    }
  }

  private void readMember(JsonParser in, Struct struct, int index) throws IOException {
    in.nextToken();
    if (index == FieldMatcher.NONE) {
      in.skipChildren();
    } else {
      struct.put(fields[index], readers[index].read(in));
    }
    in.nextToken();
  }

  /** Expects these names from now on, unless two of them have one field or one is no valid text. */
  private void learn(List<String> names) {
    if (names.size() > MAX_EXPECTED_NAMES
        || !names.stream().allMatch(UTF_8.newEncoder()::canEncode)) {
      return;
    }
    FieldMatcher.Match match = matcher.start();
    int[] indexes = names.stream().mapToInt(match::claim).toArray();
    int[] claimed = IntStream.of(indexes).filter(index -> index != FieldMatcher.NONE).toArray();
    if (IntStream.of(claimed).distinct().count() == claimed.length) {
      List<Field> defaulted = new ArrayList<>();
      match.finish(defaulted::add);
      expected =
          new NameLayout(
              names.stream().map(SerializedString::new).toArray(SerializedString[]::new),
              indexes,
              defaulted);
    }
  }

  private BadRecordException notAnObject(JsonParser in) {
    BadRecordException problem = JsonText.expected("an object", in);
    return fields.length == 1
            && in.getParsingContext().getNestingDepth() <= (in.isExpectedStartArrayToken() ? 1 : 0)
        ? new BadRecordException(
            problem.getMessage() + "; for a bare value, set " + DataOptions.WRAP + "=false")
        : problem;
  }
}
