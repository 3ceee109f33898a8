<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>cli</id>
  <formats>
    <format>zip</format>
  </formats>

  <componentDescriptors>
    <componentDescriptor>src/manual.xml</componentDescriptor>
  </componentDescriptors>

  <files>
    <file>
      <source>src/cli/tenon</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
      <lineEnding>unix</lineEnding>
    </file>
    <file>
      <source>src/cli/THIRD-PARTY.md</source>
      <outputDirectory>doc</outputDirectory>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>src/suite/licenses</directory>
      <outputDirectory>doc/licenses</outputDirectory>
      <includes>
        <include>BSD.txt</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>src/cli/licenses</directory>
      <outputDirectory>doc/licenses</outputDirectory>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>io.tenon:tenon-cli</include>
        <include>io.tenon:tenon-connect-core</include>
        <include>io.tenon:tenon-connect-sql</include>
        <include>io.tenon:tenon-connect-transforms</include>
        <include>io.tenon:tenon-converters</include>
        <include>io.tenon:tenon-sql</include>
        <include>com.fasterxml.jackson.core:*</include>
        <include>com.fasterxml.jackson.dataformat:jackson-dataformat-csv</include>
        <include>com.github.ben-manes.caffeine:caffeine</include>
        <include>com.google.protobuf:protobuf-java</include>
        <include>com.squareup.okio:okio-jvm</include>
        <include>com.squareup.wire:*</include>
        <include>org.jetbrains.kotlin:kotlin-stdlib</include>
        <include>com.google.re2j:re2j</include>
        <include>info.picocli:picocli</include>
        <include>org.antlr:antlr4-runtime</include>
        <include>org.apache.avro:avro</include>
        <include>org.apache.kafka:*</include>
        <include>org.slf4j:*</include>
        <!-- A sampled topic may be compressed with any of these. -->
        <include>at.yawk.lz4:lz4-java</include>
        <include>com.github.luben:zstd-jni</include>
        <include>org.xerial.snappy:snappy-java</include>
      </includes>
      <excludes>
        <exclude>com.github.luben:zstd-jni:jar:cloud:*</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
