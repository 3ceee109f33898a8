package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.StructFields;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Plans the writing of Connect data as the same bytes that Kafka's JsonConverter writes. Not
 * thread-safe.
 */
final class JsonWritePlans {
  private final JsonOptions.DecimalFormat decimals;
  private final NullHandling nulls;
  private final boolean envelope;
  private final boolean registered;
  private final SchemaPlans<JsonValueWriter> plans = new SchemaPlans<>(this::plan);

  /**
   * A map whose keys are not text is written as an array. With {@code registered}, its entries are
   * Confluent's objects of {@code key} and {@code value}, and otherwise Kafka's pairs. Unions of
   * JSON Schema's and embedded JSON are written as they were read, except in an envelope, whose
   * schema cannot describe that.
   */
  JsonWritePlans(JsonOptions options, boolean registered) {
    decimals = options.decimals();
    nulls = options.nulls();
    envelope = options.envelope();
    this.registered = registered;
  }

  JsonValueWriter of(@Nullable Schema schema) {
    return schema == null ? this::writeSchemaless : plans.get(schema);
  }

  private JsonValueWriter plan(Schema schema) {
    return switch (ConnectType.javaTypeOf(schema)) {
      case BOOLEAN -> (out, value) -> out.writeBoolean((Boolean) value);
      case INT8 -> (out, value) -> out.writeNumber((Byte) value);
      case INT16 -> (out, value) -> out.writeNumber((Short) value);
      case INT32 -> (out, value) -> out.writeNumber((Integer) value);
      case INT64 -> (out, value) -> out.writeNumber((Long) value);
      case FLOAT32 -> (out, value) -> out.writeNumber((Float) value);
      case FLOAT64 -> new DoubleWriter();
      case STRING -> text(schema);
      case BYTES -> (out, value) -> out.writeBinary(WireValues.bytes(value));
      case DECIMAL -> decimal(schema);
      case DATE -> (out, value) -> out.writeNumber(WireValues.days(value));
      case TIME -> (out, value) -> out.writeNumber(WireValues.millisOfDay(value));
      case TIMESTAMP -> (out, value) -> out.writeNumber(WireValues.millis(value));
      case ARRAY -> array(new Member(schema.valueSchema()));
      case MAP -> map(schema);
      case STRUCT -> !envelope && UnionValues.isOfJson(schema) ? oneOf(schema) : struct(schema);
      default -> throw new IllegalStateException("unexpected Java type of " + schema);
    };
  }

  private JsonValueWriter oneOf(Schema union) {
    List<Member> branches =
        union.fields().stream().map(field -> new Member(field.schema())).toList();
    return (out, value) -> {
      Field branch = UnionValues.branchOf((Struct) value);
      if (branch == null) {
        out.writeNull();
      } else {
        branches.get(branch.index()).write(out, ((Struct) value).get(branch));
      }
    };
  }

  private JsonValueWriter text(Schema schema) {
    if (envelope || !Json.isEmbedded(schema)) {
      return (out, value) -> out.writeString((String) value);
    }
    return (out, value) -> {
      byte[] text = WireValues.utf8((String) value);
      out.writeRawValue(
          (String) JsonText.read(JsonText.VALUES, text, 0, text.length, JsonText::compact));
    };
  }

  private JsonValueWriter decimal(Schema schema) {
    if (decimals == JsonOptions.DecimalFormat.NUMERIC) {
      return (out, value) -> out.writeNumber((BigDecimal) value);
    }
    Coercion exact = WireValues.exactDecimal(schema);
    return (out, value) ->
        out.writeBinary(
            ((BigDecimal) exact.apply((BigDecimal) value)).unscaledValue().toByteArray());
  }

  private static JsonValueWriter array(Member element) {
    return (out, value) -> {
      out.writeStartArray();
      int index = 0;
      try {
        for (Object each : (Collection<?>) value) {
          element.write(out, each);
          index++;
        }
      } catch (BadRecordException e) {
        throw ValuePaths.atIndex(index, e);
      }
      out.writeEndArray();
    };
  }

  private JsonValueWriter map(Schema schema) {
    Member keys = new Member(schema.keySchema());
    Member values = new Member(schema.valueSchema());
    return schema.keySchema().type() == Schema.Type.STRING
        ? (out, value) -> writeObject(out, (Map<?, ?>) value, values)
        : (out, value) -> writeEntries(out, (Map<?, ?>) value, keys, values);
  }

  private static void writeObject(JsonGenerator out, Map<?, ?> map, Member values)
      throws IOException {
    out.writeStartObject();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      String name = (String) entry.getKey();
      if (name == null) {
        throw new BadRecordException("a key of the map is null, which a JSON object cannot hold");
      }
      out.writeFieldName(name);
      try {
        values.write(out, entry.getValue());
      } catch (BadRecordException e) {
        throw ValuePaths.inField(name, e);
      }
    }
    out.writeEndObject();
  }

  private void writeEntries(JsonGenerator out, Map<?, ?> map, Member keys, Member values)
      throws IOException {
    out.writeStartArray();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      if (registered) {
        out.writeStartObject();
        out.writeFieldName("key");
        keys.write(out, entry.getKey());
        out.writeFieldName("value");
        values.write(out, entry.getValue());
        out.writeEndObject();
      } else {
        out.writeStartArray();
        keys.write(out, entry.getKey());
        values.write(out, entry.getValue());
        out.writeEndArray();
      }
    }
    out.writeEndArray();
  }

  private JsonValueWriter struct(Schema schema) {
    StructFields fields = new StructFields(schema);
    SerializedString[] names = JsonText.names(schema);
    Member[] members =
        schema.fields().stream().map(field -> new Member(field.schema())).toArray(Member[]::new);
    return (out, value) -> {
      Struct struct = fields.check(value);
      out.writeStartObject();
      int index = 0;
      try {
        for (; index < members.length; index++) {
          out.writeFieldName(names[index]);
          members[index].write(out, fields.get(struct, index));
        }
      } catch (BadRecordException e) {
        throw ValuePaths.inField(fields.field(index).name(), e);
      }
      out.writeEndObject();
    };
  }

  private void writeSchemaless(JsonGenerator out, Object value) throws IOException {
    if (value instanceof String text) {
      out.writeString(text);
    } else if (Numbers.isWhole(value)) {
      out.writeNumber(((Number) value).longValue());
    } else if (value instanceof Map<?, ?> map) {
      Member any = new Member(null);
      if (map.keySet().stream().allMatch(String.class::isInstance)) {
        writeObject(out, map, any);
      } else {
        writeEntries(out, map, any, any);
      }
    } else if (value instanceof Collection) {
      array(new Member(null)).write(out, value);
    } else if (value instanceof BigDecimal || value instanceof BigInteger) {
      out.writeNumber(value.toString());
    } else {
      plans.get(WireValues.schemaOf(value)).write(out, value);
    }
  }

  /**
   * A field, element or map entry that may be null. Its writer is planned on first use, because a
   * schema may refer to itself.
   */
  private final class Member {
    private final @Nullable Schema schema;
    private @Nullable JsonValueWriter writer;

    Member(@Nullable Schema schema) {
      this.schema = schema;
    }

    void write(JsonGenerator out, @Nullable Object given) throws IOException {
      Object value = given == null && schema != null ? nulls.valueForNull(schema) : given;
      if (value == null) {
        out.writeNull();
        return;
      }
      if (writer == null) {
        writer = of(schema);
      }
      writer.write(out, value);
    }
  }
}
