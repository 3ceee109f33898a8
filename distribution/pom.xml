<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tenon-distribution</artifactId>
  <packaging>pom</packaging>
  <description>The plugin archives, in Confluent Hub's layout.</description>

  <dependencies>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-connect-clickhouse-sink</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-connect-jdbc-lookup</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-connect-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-connect-transforms</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-converters</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <id>suite</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>tenon-kafka-connect-tables-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <descriptors>
                <descriptor>src/suite/assembly.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
          <execution>
            <id>converters</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>tenon-kafka-connect-converters-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <descriptors>
                <descriptor>src/converters/assembly.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
