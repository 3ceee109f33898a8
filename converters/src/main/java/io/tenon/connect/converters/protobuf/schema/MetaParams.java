package io.tenon.connect.converters.protobuf.schema;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.UninterpretedOption;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.TextFormat;
import com.squareup.wire.schema.internal.parser.OptionElement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code params} of Confluent's options {@code field_meta} and {@code message_meta}, in which a
 * schema says what Protobuf's own types cannot. Confluent's converter knows the first three of the
 * parameters here, and ignores the others.
 */
final class MetaParams {
  static final String PRECISION = "precision";
  static final String SCALE = "scale";

  /** {@code int8} or {@code int16} for a field, or {@link #WRAPPER} for a message. */
  static final String TYPE = "connect.type";

  /** The message stands for the value of its only field. */
  static final String WRAPPER = "wrapper";

  /** The name of the Connect schema, which may be that of a logical type. */
  static final String NAME = "connect.name";

  /** The name of the Connect field, if Protobuf forbids it. */
  static final String FIELD = "connect.field";

  /** The numbers of a message's fields that are never null, with commas between them. */
  static final String REQUIRED = "connect.required";

  static final String DEFAULT = "connect.default";

  /** The prefix of the Connect schema's own parameters. */
  static final String PARAMETER = "connect.parameter.";

  /** The prefix of a parameter that is about a list or a map, and not about its members. */
  static final String OF_CONTAINER = "container.";

  private static final Pattern OPTION = Pattern.compile("\\.?confluent\\.(field|message)_meta");

  private MetaParams() {}

  static Map<String, String> of(FieldDescriptor field) {
    return of(field.toProto().getOptions().getUninterpretedOptionList());
  }

  static Map<String, String> of(Descriptor message) {
    return of(message.toProto().getOptions().getUninterpretedOptionList());
  }

  private static Map<String, String> of(List<UninterpretedOption> options) {
    Map<String, String> params = new LinkedHashMap<>();
    options.forEach(
        option -> params.put(option.getIdentifierValue(), option.getStringValue().toStringUtf8()));
    return params;
  }

  /** A descriptor keeps each parameter as an option that protobuf-java leaves alone. */
  static List<UninterpretedOption> parse(List<OptionElement> options) {
    return options.stream()
        .filter(option -> OPTION.matcher(option.getName()).matches())
        .flatMap(option -> entriesIn(option.getValue()))
        .map(
            entry ->
                UninterpretedOption.newBuilder()
                    .setIdentifierValue(String.valueOf(entry.get("key")))
                    .setStringValue(ByteString.copyFromUtf8(String.valueOf(entry.get("value"))))
                    .build())
        .toList();
  }

  /** The option's text. Each of its lines but the first is indented as a member of a message. */
  static String text(String kind, Map<String, String> params) {
    String entries =
        params.entrySet().stream()
            .map(
                each ->
                    "{\n  key: "
                        + quote(each.getKey())
                        + ",\n  value: "
                        + quote(each.getValue())
                        + "\n}")
            .collect(joining(",\n"));
    return ("(confluent."
            + kind
            + "_meta) = {\n  params: [\n    "
            + entries.replace("\n", "\n    ")
            + "\n  ]\n}")
        .replace("\n", "\n  ");
  }

  private static String quote(String text) {
    return '"' + TextFormat.escapeDoubleQuotesAndBackslashes(text).replace("\n", "\\n") + '"';
  }

  /** The entries may be in a list, be repeated, or be set as {@code (field_meta).params}. */
  private static Stream<Map<?, ?>> entriesIn(@Nullable Object value) {
    if (value instanceof OptionElement member) {
      return member.getName().equals("params") ? entriesIn(member.getValue()) : Stream.empty();
    } else if (value instanceof List<?> entries) {
      return entries.stream().flatMap(MetaParams::entriesIn);
    } else if (value instanceof Map<?, ?> map) {
      return map.containsKey("key") ? Stream.of(map) : entriesIn(map.get("params"));
    }
    return Stream.empty();
  }
}
