package io.tenon.connect.converters.protobuf.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The sources of a converter's message types, which are its options and its registry.
 *
 * @param declared the schema of a message's content, from the option {@code schema}
 * @param subjects null if there is no registry
 * @param fixedId the schema id that frames messages when there is no registry, or -1 for no framing
 */
public record ProtobufSchemaSource(
    ProtobufOptions options,
    DataOptions data,
    @Nullable Schema declared,
    @Nullable Subjects subjects,
    Framing framing,
    int fixedId,
    int cacheSize,
    Clock clock) {
  public ProtobufSchemaSource {
    if (subjects == null && options.text().isEmpty() && declared == null) {
      throw new OptionException(
          RegistryOptions.URL,
          "set it, or with no registry set "
              + ProtobufOptions.SCHEMA
              + " or "
              + DataOptions.SCHEMA);
    }
  }

  /** A message type, and the text of its file. */
  public record MessageType(String text, Descriptor descriptor) {}

  public boolean isFramed() {
    return subjects != null || fixedId >= 0;
  }

  /** The message type that the options give, if they give one. */
  public @Nullable MessageType configured() {
    String option = options.text().isEmpty() ? DataOptions.SCHEMA : ProtobufOptions.SCHEMA;
    try {
      if (options.text().isEmpty()) {
        return declared == null ? null : generate(declared);
      }
      Descriptor message = choose(ProtoFiles.parse(options.text(), Map.of()), null);
      // A schema that is past a limit fails the configuration, and not the first record.
      ProtobufToConnectSchema.of(message, null, options);
      return new MessageType(options.text(), message);
    } catch (BadRecordException e) {
      throw new OptionException(option, String.valueOf(e.getMessage()));
    }
  }

  public MessageType generate(Schema schema) {
    String text = ConnectToProtobufSchema.of(schema, options);
    return new MessageType(text, ProtoFiles.parse(text, Map.of()).getMessageTypes().get(0));
  }

  public FileDescriptor parse(RegisteredSchema schema) {
    if (!schema.type().equals(RegisteredSchema.PROTOBUF)) {
      throw new BadRecordException("the message's schema is " + schema.type() + ", not Protobuf");
    }
    return ProtoFiles.parse(schema.text(), requireNonNull(subjects).registry().references(schema));
  }

  /** The message that the options name, or else the one of this name, or else the first. */
  public Descriptor choose(FileDescriptor file, @Nullable String preferred) {
    String stated = options.messageName();
    List<Descriptor> all =
        file.getMessageTypes().stream().flatMap(ProtobufSchemaSource::withNested).toList();
    Optional<Descriptor> named = find(all, stated.isEmpty() ? String.valueOf(preferred) : stated);
    if (all.isEmpty()) {
      throw new BadRecordException("the schema declares no message");
    } else if (named.isEmpty() && !stated.isEmpty()) {
      throw new BadRecordException(
          ("the schema has no message "
                  + Names.quote(stated)
                  + "; set "
                  + ProtobufOptions.MESSAGE_NAME)
              + all.stream()
                  .limit(20)
                  .map(Descriptor::getFullName)
                  .collect(joining(", ", " to one of ", "")));
    }
    return named.orElse(all.get(0));
  }

  /** The file's message of the same name, or else the message itself. */
  public static Descriptor counterpart(Descriptor message, FileDescriptor file) {
    return file.getMessageTypes().stream()
        .flatMap(ProtobufSchemaSource::withNested)
        .filter(each -> each.getFullName().equals(message.getFullName()))
        .findFirst()
        .orElse(message);
  }

  public @Nullable Duration ttl() {
    return subjects == null ? null : subjects.ttl();
  }

  private static Optional<Descriptor> find(List<Descriptor> messages, String name) {
    return Stream.concat(
            messages.stream().filter(message -> message.getFullName().equals(name)),
            messages.stream().filter(message -> message.getName().equalsIgnoreCase(name)))
        .findFirst();
  }

  private static Stream<Descriptor> withNested(Descriptor message) {
    return Stream.concat(
        Stream.of(message),
        message.getNestedTypes().stream()
            .filter(nested -> !nested.getOptions().getMapEntry())
            .flatMap(ProtobufSchemaSource::withNested));
  }
}
