package io.tenon.connect.converters.protobuf.schema;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.WireValues;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** Chooses the Protobuf type for a Connect scalar, and notes what that type does not say. */
final class FieldTypes {
  private static final Pattern KEYWORD =
      Pattern.compile(
          "bool|bytes|double|float|string|[su]?int(32|64)|s?fixed(32|64)|enum|extend|extensions|group|map"
              + "|message|oneof|option|optional|repeated|required|reserved|import|package|syntax|service|rpc");
  private static final Map<Schema.Type, Set<String>> STATED_TYPES =
      Map.of(
          Schema.Type.INT32, Set.of("sint32", "sfixed32"),
          Schema.Type.INT64, Set.of("uint32", "fixed32", "sint64", "sfixed64"),
          Schema.Type.BYTES, Set.of("uint64", "fixed64"));

  private FieldTypes() {}

  static boolean isKeyword(String name) {
    return KEYWORD.matcher(name).matches();
  }

  /** Adds to the field's {@link MetaParams}, and to the files that the schema imports. */
  static String scalar(Schema schema, Map<String, String> params, Set<String> imports) {
    String stated =
        requireNonNullElse(WireValues.parameter(schema, ProtobufToConnectSchema.TYPE), "");
    if (STATED_TYPES.getOrDefault(schema.type(), Set.of()).contains(stated)) {
      return stated;
    } else if (JsonMessages.TYPES.contains(stated)) {
      imports.add(JsonMessages.FILE);
      return "." + stated;
    }
    ConnectType type = ConnectType.javaTypeOf(schema);
    WellKnownType known =
        switch (type) {
          case DECIMAL -> WellKnownType.DECIMAL;
          case DATE -> WellKnownType.DATE;
          case TIME -> WellKnownType.TIME_OF_DAY;
          case TIMESTAMP -> WellKnownType.TIMESTAMP;
          default -> WellKnownType.named(stated);
        };
    note(schema, type, params);
    return known == null ? plain(type) : wellKnown(known, imports);
  }

  /** The name is absolute, since a package such as {@code io.confluent} would capture it. */
  static String wellKnown(WellKnownType type, Set<String> imports) {
    imports.add(type.file);
    return "." + type.fullName;
  }

  /** Empty unless the schema is that of an enum which proto3 can declare. */
  static Map<String, Integer> enumConstants(Schema schema) {
    String prefix = ScalarMapping.ENUM + ".";
    Map<String, Integer> constants = new LinkedHashMap<>();
    if (WireValues.parameter(schema, ScalarMapping.ENUM) != null) {
      schema.parameters().keySet().stream()
          .filter(name -> name.startsWith(prefix))
          .sorted(
              Comparator.comparing(
                  name -> Integer.toUnsignedLong(WireValues.parameter(schema, name, 0))))
          .forEach(
              name ->
                  constants.put(
                      name.substring(prefix.length()), WireValues.parameter(schema, name, 0)));
    }
    boolean isProto3 =
        constants.containsValue(0) && Set.copyOf(constants.values()).size() == constants.size();
    return isProto3 ? constants : Map.of();
  }

  private static String plain(ConnectType type) {
    return switch (type) {
      case BOOLEAN -> "bool";
      case INT8, INT16, INT32 -> "int32";
      case INT64 -> "int64";
      case FLOAT32 -> "float";
      case FLOAT64 -> "double";
      case STRING -> "string";
      default -> "bytes";
    };
  }

  private static void note(Schema schema, ConnectType type, Map<String, String> params) {
    if (type == ConnectType.INT8 || type == ConnectType.INT16) {
      params.put(MetaParams.TYPE, type.name().toLowerCase(Locale.ROOT));
    } else if (schema.name() != null && type != ConnectType.DECIMAL && type != ConnectType.DATE) {
      params.put(MetaParams.NAME, schema.name());
    }
    noteParameters(schema, "", params);
    if (schema.defaultValue() != null) {
      params.put(MetaParams.DEFAULT, textOf(schema.defaultValue(), type));
    }
  }

  /** Notes the name and the parameters of a list or a map. */
  static void noteContainer(Schema schema, Map<String, String> params) {
    if (schema.name() != null) {
      params.put(MetaParams.OF_CONTAINER + MetaParams.NAME, schema.name());
    }
    noteParameters(schema, MetaParams.OF_CONTAINER, params);
  }

  static void noteParameters(Schema schema, String prefix, Map<String, String> params) {
    boolean isDecimal = ConnectType.logicalOf(schema) == ConnectType.DECIMAL;
    new TreeMap<>(requireNonNullElse(schema.parameters(), Map.<String, String>of()))
        .forEach(
            (name, value) -> {
              if (isDecimal && name.equals(Decimals.PRECISION)) {
                params.put(MetaParams.PRECISION, value);
              } else if (isDecimal && name.equals(Decimal.SCALE_FIELD)) {
                params.put(MetaParams.SCALE, value);
              } else if (!name.startsWith(ProtobufToConnectSchema.NAMESPACE)) {
                params.put(prefix + MetaParams.PARAMETER + name, String.valueOf(value));
              }
            });
  }

  /** The text from which {@link #defaultOf} gets the value back. */
  private static String textOf(Object value, ConnectType type) {
    return switch (type) {
      case BYTES -> Base64.getEncoder().encodeToString(WireValues.bytes(value));
      case DATE, TIME, TIMESTAMP -> Long.toString(WireValues.millis(value));
      default -> value.toString();
    };
  }

  static Object defaultOf(Schema schema, String text) {
    try {
      return switch (ConnectType.javaTypeOf(schema)) {
        case DATE, TIME, TIMESTAMP -> WireValues.timestamp(Long.parseLong(text));
        default -> {
          boolean isPlain = ConnectType.javaTypeOf(schema) != ConnectType.DECIMAL;
          Schema target = isPlain ? SchemaBuilder.type(schema.type()).build() : schema;
          yield new ScalarTypes(Temporals.UTC_MILLIS).of(target).from(null).apply(text);
        }
      };
    } catch (NumberFormatException e) {
      throw new BadRecordException("a field's " + MetaParams.DEFAULT + " is not a number");
    }
  }
}
