package io.tenon.connect.converters.protobuf.schema;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.ListValue;
import com.google.protobuf.MessageLite;
import com.google.protobuf.NullValue;
import com.google.protobuf.Value;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Google's Struct, Value and ListValue, which are JSON text in Connect. */
public final class JsonMessages {
  private static final String STRUCT = "google.protobuf.Struct";
  private static final String LIST = "google.protobuf.ListValue";
  private static final String VALUE = "google.protobuf.Value";
  static final Set<String> TYPES = Set.of(STRUCT, LIST, VALUE);
  static final String FILE = "google/protobuf/struct.proto";

  /** Each level of an object takes three messages, and protobuf-java parses 100 levels of those. */
  private static final int MAX_DEPTH = 32;

  /** Up to here a double holds every whole number. */
  private static final double MAX_WHOLE = 0x1p53;

  private JsonMessages() {}

  public static boolean isJson(Descriptor message) {
    return TYPES.contains(message.getFullName());
  }

  public static String read(Descriptor type, byte[] message) throws InvalidProtocolBufferException {
    Value.Builder value = Value.newBuilder();
    switch (type.getFullName()) {
      case STRUCT -> value.setStructValue(com.google.protobuf.Struct.parseFrom(message));
      case LIST -> value.setListValue(ListValue.parseFrom(message));
      default -> value.mergeFrom(message);
    }
    Object plain = toPlain(value.build());
    return plain == null ? "null" : Json.write(plain, null);
  }

  public static MessageLite write(Descriptor type, String json) {
    Value value = toValue(Json.readMessage(json), 0);
    return switch (type.getFullName()) {
      case STRUCT -> require(value.hasStructValue(), "an object", value.getStructValue());
      case LIST -> require(value.hasListValue(), "an array", value.getListValue());
      default -> value;
    };
  }

  private static MessageLite require(boolean fits, String kind, MessageLite message) {
    if (!fits) {
      throw new BadRecordException("expected the JSON of " + kind);
    }
    return message;
  }

  private static @Nullable Object toPlain(Value value) {
    return switch (value.getKindCase()) {
      case NUMBER_VALUE -> {
        double number = value.getNumberValue();
        yield number == Math.rint(number) && Math.abs(number) <= MAX_WHOLE
            ? (Object) (long) number
            : (Object) number;
      }
      case STRING_VALUE -> value.getStringValue();
      case BOOL_VALUE -> value.getBoolValue();
      case LIST_VALUE ->
          value.getListValue().getValuesList().stream().map(JsonMessages::toPlain).toList();
      case STRUCT_VALUE -> {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        value
            .getStructValue()
            .getFieldsMap()
            .forEach((name, each) -> members.put(name, toPlain(each)));
        yield members;
      }
      case NULL_VALUE, KIND_NOT_SET -> null;
    };
  }

  private static Value toValue(@Nullable Object plain, int depth) {
    if (depth > MAX_DEPTH) {
      throw new BadRecordException("JSON in Protobuf is nested at most " + MAX_DEPTH + " deep");
    }
    Value.Builder value = Value.newBuilder();
    if (plain instanceof Map<?, ?> members) {
      com.google.protobuf.Struct.Builder struct = value.getStructValueBuilder();
      members.forEach(
          (name, each) -> struct.putFields(String.valueOf(name), toValue(each, depth + 1)));
    } else if (plain instanceof List<?> elements) {
      ListValue.Builder list = value.getListValueBuilder();
      elements.forEach(each -> list.addValues(toValue(each, depth + 1)));
    } else if (plain instanceof Number number) {
      value.setNumberValue(exactDouble(number));
    } else if (plain instanceof Boolean flag) {
      value.setBoolValue(flag);
    } else if (plain instanceof String text) {
      value.setStringValue(text);
    } else {
      value.setNullValue(NullValue.NULL_VALUE);
    }
    return value.build();
  }

  private static double exactDouble(Number number) {
    double nearest = number.doubleValue();
    if (!(number instanceof Double)
        && (Double.isInfinite(nearest)
            || BigDecimal.valueOf(nearest).compareTo(Numbers.toDecimal(number)) != 0)) {
      throw new BadRecordException(
          "the number has more digits than the double of a Protobuf Value");
    }
    return nearest;
  }
}
