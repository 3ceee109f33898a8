package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.FieldMatcher;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.io.IOException;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/**
 * Reads an object into a Struct. As long as the names come in the schema's order, they are compared
 * as bytes, which is faster.
 */
final class StructReader implements JsonValueReader {
  private final Schema schema;
  private final Field[] fields;
  private final SerializedString[] names;
  private final JsonValueReader[] readers;
  private final FieldMatcher matcher;
  private final AllocationLimit allocations;
  private final int size;

  StructReader(Schema schema, JsonReadPlans.Settings settings) {
    this.schema = schema;
    allocations = settings.allocations();
    size = AllocationLimit.ofStruct(schema);
    fields = schema.fields().stream().map(Rows::nameless).toArray(Field[]::new);
    names = JsonText.names(schema);
    readers =
        schema.fields().stream()
            .map(field -> JsonReadPlans.of(field.schema(), settings.forField(field.name())))
            .toArray(JsonValueReader[]::new);
    matcher = new FieldMatcher(schema, settings.refusesUnknown(), name -> name);
  }

  @Override
  public Object read(JsonParser in) throws IOException {
    if (!in.isExpectedStartObjectToken()) {
      throw notAnObject(in);
    }
    allocations.spend(size);
    Struct struct = new Struct(schema);
    int matched = 0;
    while (matched < fields.length && in.nextFieldName(names[matched])) {
      in.nextToken();
      Object value = readers[matched].read(in);
      if (value != null) {
        struct.put(fields[matched], value);
      }
      matched++;
    }
    if (matched < fields.length || in.nextToken() != JsonToken.END_OBJECT) {
      readRest(in, struct, matcher.start(matched));
    }
    return struct;
  }

  private void readRest(JsonParser in, Struct struct, FieldMatcher.Match match) throws IOException {
    int envelopeNames = 0;
    for (; in.hasToken(JsonToken.FIELD_NAME); in.nextToken()) {
      String name = in.currentName();
      int index = match.claim(name);
      in.nextToken();
      if (index == FieldMatcher.NONE) {
        envelopeNames += name.equals("schema") || name.equals("payload") ? 1 : 0;
        in.skipChildren();
      } else {
        struct.put(fields[index], readers[index].read(in));
      }
    }
    if (envelopeNames == 2 && in.getParsingContext().inRoot() && match.isEmpty()) {
      throw new BadRecordException("the message is Kafka's envelope; set schemas.enable=true");
    }
    match.finish(field -> struct.put(field, field.schema().defaultValue()));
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
