package io.tenon.connect.converters.protobuf.schema;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.FieldMatcher;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.WireValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * Writes the {@code .proto} file for a Connect schema. Its first message is the schema itself.
 * Fields are numbered in their order, unless they came from Protobuf and so have numbers already.
 * {@link MetaParams} keep what the types alone would lose.
 *
 * <p>The text is laid out as Confluent's clients print a schema. They look a schema up by that
 * text, and some registries compare it letter by letter.
 */
public final class ConnectToProtobufSchema {
  private static final String UNNAMED = "ConnectDefault";
  private static final String WRAPPERS_FILE = "google/protobuf/wrappers.proto";
  private static final Map<String, String> WRAPPERS =
      Map.of(
          "bool",
          "BoolValue",
          "int32",
          "Int32Value",
          "int64",
          "Int64Value",
          "float",
          "FloatValue",
          "double",
          "DoubleValue",
          "string",
          "StringValue",
          "bytes",
          "BytesValue");
  private static final int FIRST_RESERVED = 19_000;
  private static final int LAST_RESERVED = 19_999;

  private final ProtobufOptions options;
  private final DepthLimit nesting = new DepthLimit("the schema");
  private final Set<String> imports = new java.util.TreeSet<>();
  private final Set<String> typeNames = new HashSet<>();
  private final Map<Object, String> defined = new HashMap<>();
  private final List<StringBuilder> definitions = new ArrayList<>();

  private ConnectToProtobufSchema(ProtobufOptions options) {
    this.options = options;
  }

  public static String of(Schema schema, ProtobufOptions options) {
    return new ConnectToProtobufSchema(options).file(schema);
  }

  private String file(Schema root) {
    Map<String, String> params = new LinkedHashMap<>();
    String bare = root.type().isPrimitive() ? FieldTypes.scalar(root, params, imports) : "";
    String fullName = options.messageName();
    if (WRAPPERS.containsKey(bare) && params.isEmpty()) {
      fullName = "google.protobuf." + WRAPPERS.get(bare);
      start(WRAPPERS.get(bare)).append("  ").append(bare).append(" value = 1;\n");
    } else if (root.type() == Schema.Type.STRUCT) {
      fullName = fullName.isEmpty() ? requireNonNullElse(root.name(), UNNAMED + 1) : fullName;
      message(root, simpleName(fullName));
    } else {
      wrapper(root);
    }
    StringBuilder text = new StringBuilder("syntax = \"proto3\";\n");
    if (fullName.contains(".")) {
      text.append(
          Stream.of(fullName.substring(0, fullName.lastIndexOf('.')).split("\\.", -1))
              .map(FieldMatcher::scrub)
              .collect(joining(".", "package ", ";\n")));
    }
    if (!imports.isEmpty()) {
      text.append(imports.stream().collect(joining("\";\nimport \"", "\nimport \"", "\";\n")));
    }
    text.append('\n');
    definitions.forEach(definition -> text.append(closed(definition.toString())));
    return text.toString();
  }

  private static String closed(String definition) {
    return definition.endsWith("{\n")
        ? definition.strip() + "}\n"
        : definition.stripTrailing() + "\n}\n";
  }

  private String message(Schema struct, String wanted) {
    Object key = List.of(String.valueOf(struct.name()), struct.fields());
    String name = defined.get(key);
    if (name != null) {
      return name;
    }
    name = unique(wanted, typeNames);
    defined.put(key, name);
    StringBuilder body = start(name);
    List<Field> all =
        struct.fields().stream()
            .flatMap(
                field ->
                    isOneof(field.schema()) ? field.schema().fields().stream() : Stream.of(field))
            .toList();
    List<Integer> numbers = numbersOf(all);
    Map<String, String> params = new LinkedHashMap<>();
    if (struct.name() != null && !struct.name().equals(name)) {
      params.put(MetaParams.NAME, struct.name());
    }
    IntStream.range(0, all.size())
        .filter(i -> !all.get(i).schema().isOptional())
        .forEach(
            i ->
                params.merge(
                    MetaParams.REQUIRED,
                    numbers.get(i).toString(),
                    (some, next) -> some + "," + next));
    note(body, params);
    nesting.enter();
    addFields(body, struct, numbers.iterator());
    nesting.leave();
    return name;
  }

  private void addFields(StringBuilder body, Schema struct, Iterator<Integer> numbers) {
    Set<String> names = new HashSet<>();
    StringBuilder oneofs = new StringBuilder();
    for (Field field : struct.fields()) {
      if (isOneof(field.schema())) {
        oneofs
            .append("  oneof ")
            .append(unique(simpleName(field.schema().name()), names))
            .append(" {\n");
        StringBuilder branches = new StringBuilder();
        for (Field branch : field.schema().fields()) {
          field(branches, branch.name(), branch.schema(), numbers.next(), names, Use.BRANCH);
        }
        oneofs.append(branches.toString().replaceAll("(?md)^", "  ")).append("  }\n");
      } else {
        field(body, field.name(), field.schema(), numbers.next(), names, Use.FIELD);
      }
    }
    boolean hasOthers = struct.fields().stream().anyMatch(field -> !isOneof(field.schema()));
    body.append(hasOthers && !oneofs.isEmpty() ? "\n" : "").append(oneofs);
  }

  /** Where a field stands, which decides what it may be. */
  private enum Use {
    FIELD,
    /** In a oneof, where no field is repeated or optional. */
    BRANCH,
    /** The key or the value of a map's entry, which is not repeated. */
    ENTRY,
    /** The only field of a wrapper, which is never null. */
    WRAPPED
  }

  private void field(
      StringBuilder body, String name, Schema schema, int number, Set<String> names, Use use) {
    Map<String, String> params = new LinkedHashMap<>();
    String legal = unique(FieldMatcher.scrub(name), names);
    if (!legal.equals(name)) {
      params.put(MetaParams.FIELD, name);
    }
    String type = labelledType(schema, legal, use, params);
    body.append("  ").append(type).append(' ').append(legal).append(" = ").append(number);
    if (!params.isEmpty()) {
      imports.add(ProtoFiles.META_FILE);
      body.append(" [").append(MetaParams.text("field", params)).append(']');
    }
    body.append(";\n");
  }

  private String labelledType(Schema schema, String field, Use use, Map<String, String> params) {
    if (!schema.type().isPrimitive()
        && schema.type() != Schema.Type.STRUCT
        && (use == Use.FIELD || use == Use.WRAPPED)) {
      String member =
          schema.type() == Schema.Type.MAP
              ? entry(schema, field)
              : single(schema.valueSchema(), params);
      params.remove(MetaParams.DEFAULT);
      FieldTypes.noteContainer(schema, params);
      return "repeated " + member;
    }
    String type = single(schema, params);
    boolean nullable =
        schema.isOptional()
            && schema.type().isPrimitive()
            && (use == Use.FIELD || use == Use.ENTRY);
    boolean wasWrapped =
        ("google.protobuf." + WRAPPERS.get(type))
            .equals(WireValues.parameter(schema, ProtobufToConnectSchema.TYPE));
    return nullable ? nullable(type, wasWrapped, params) : type;
  }

  /** A type whose name starts with a dot is a message, which can be absent as it is. */
  private String nullable(String type, boolean wasWrapped, Map<String, String> params) {
    if (wasWrapped
        || (options.nullables() == ProtobufOptions.Nullables.WRAPPER
            && WRAPPERS.containsKey(type))) {
      imports.add(WRAPPERS_FILE);
      params.remove(MetaParams.TYPE);
      return ".google.protobuf." + WRAPPERS.get(type);
    }
    return options.nullables() == ProtobufOptions.Nullables.PLAIN || type.startsWith(".")
        ? type
        : "optional " + type;
  }

  private String single(Schema schema, Map<String, String> params) {
    return switch (schema.type()) {
      case ARRAY, MAP -> wrapper(schema);
      case STRUCT -> struct(schema, params);
      default -> {
        Map<String, Integer> constants = FieldTypes.enumConstants(schema);
        yield constants.isEmpty()
            ? FieldTypes.scalar(schema, params, imports)
            : enumeration(schema, constants);
      }
    };
  }

  private String struct(Schema schema, Map<String, String> params) {
    FieldTypes.noteParameters(schema, "", params);
    if (ConnectType.logicalOf(schema) == ConnectType.VARIABLE_DECIMAL
        && WireValues.parameter(schema, ProtobufToConnectSchema.TYPE) != null) {
      return FieldTypes.wellKnown(WellKnownType.DECIMAL, imports);
    }
    String name =
        schema.name() == null ? UNNAMED + (defined.size() + 1) : simpleName(schema.name());
    // A list of such messages would be read as a map.
    return message(
        schema, name.endsWith("Entry") && schema.field("key") != null ? name + "Message" : name);
  }

  /** Constants belong to the scope around their enum, so each enum has a message for a scope. */
  private String enumeration(Schema schema, Map<String, Integer> constants) {
    String name = simpleName(String.valueOf(WireValues.parameter(schema, ScalarMapping.ENUM)));
    return defined.computeIfAbsent(
        List.of(name, constants),
        first -> {
          String scope = unique(name + "Enum", typeNames);
          StringBuilder body = start(scope).append("  enum ").append(name).append(" {\n");
          constants.forEach(
              (constant, number) ->
                  body.append("    ").append(constant).append(" = ").append(number).append(";\n"));
          body.append("  }\n");
          return scope + "." + name;
        });
  }

  /** Unlike {@code map<>}, a message for the entries allows any key, and a null value. */
  private String entry(Schema map, String field) {
    String name = unique(field, "Entry");
    StringBuilder body = start(name);
    nesting.enter();
    field(body, "key", map.keySchema(), 1, new HashSet<>(), Use.ENTRY);
    field(body, "value", map.valueSchema(), 2, new HashSet<>(), Use.ENTRY);
    nesting.leave();
    return name;
  }

  /** Protobuf needs a message around a list in a list, and around a whole key or value. */
  private String wrapper(Schema content) {
    String name = unique("Connect", "Wrapper");
    StringBuilder body = start(name);
    note(body, Map.of(MetaParams.TYPE, MetaParams.WRAPPER));
    nesting.enter();
    field(body, "value", content, 1, new HashSet<>(), Use.WRAPPED);
    nesting.leave();
    return name;
  }

  private StringBuilder start(String name) {
    StringBuilder body = new StringBuilder("message ").append(name).append(" {\n");
    definitions.add(body);
    return body;
  }

  private void note(StringBuilder body, Map<String, String> params) {
    if (!params.isEmpty()) {
      imports.add(ProtoFiles.META_FILE);
      body.append("  option ").append(MetaParams.text("message", params)).append(";\n\n");
    }
  }

  private String unique(String stem, String suffix) {
    String capital = Character.toUpperCase(stem.charAt(0)) + stem.substring(1);
    String name = capital + suffix;
    for (int n = 2; !typeNames.add(name); n++) {
      name = capital + n + suffix;
    }
    return name;
  }

  private static String unique(String wanted, Set<String> taken) {
    String name = wanted;
    for (int n = 2; !taken.add(name); n++) {
      name = wanted + "_" + n;
    }
    return name;
  }

  /** A field that a join or a transform has added takes the lowest number that is free. */
  private static List<Integer> numbersOf(List<Field> fields) {
    Set<Integer> taken = new HashSet<>();
    List<Integer> numbers = new ArrayList<>();
    for (Field field : fields) {
      int stated = WireValues.parameter(field.schema(), ProtobufToConnectSchema.TAG, 0);
      numbers.add(stated > 0 && taken.add(stated) ? stated : 0);
    }
    Iterator<Integer> free =
        IntStream.iterate(1, n -> n + 1)
            .filter(n -> !taken.contains(n) && (n < FIRST_RESERVED || n > LAST_RESERVED))
            .iterator();
    numbers.replaceAll(number -> number == 0 ? free.next() : number);
    return numbers;
  }

  private static boolean isOneof(Schema schema) {
    return schema.type() == Schema.Type.STRUCT
        && String.valueOf(schema.name()).startsWith(ProtobufToConnectSchema.UNION)
        && !schema.fields().isEmpty();
  }

  /** A message must not be named as a keyword or a scalar type is, and all those are lower case. */
  private static String simpleName(String fullName) {
    String name = FieldMatcher.scrub(fullName.substring(fullName.lastIndexOf('.') + 1));
    return FieldTypes.isKeyword(name) ? name + "_" : name;
  }
}
