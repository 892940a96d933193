name: Home assistant
description: Turn what people say at home into the right action, or into none.
# The requests are made up, and their expected actions are model-labelled.
# Real answers of the model below, on Ollama 0.24, imported from its maker's weights at q8_0.
# They were not timed.
recorded: recorded.jsonl
repeats: 1
models:
  - {spec: "ollama:granite4:350m", settings: {temperature: 0, max-tokens: 128}}
scenarios:
  - name: Run the house
    answer: {kind: tool-call}
    prompts:
      - name: Short
        messages:
          - role: system
            content: >-
              You are a home assistant. Call the tools that the request needs. If none fits, reply
              in one sentence.
          - {role: user, content: "{{request}}"}
      - name: Careful
        messages:
          - role: system
            content: >-
              You can only switch lights, set the heating, start timers and add to the shopping list.
              Never guess. If the user asks for anything else, or only chats, do not call a tool, and
              answer in one sentence.
          - {role: user, content: "{{request}}"}
    tools:
      - name: set_light
        description: Switch the light in one room on or off.
        parameters:
          type: object
          properties:
            room: {type: string, enum: [kitchen, bedroom, living room, hall]}
            state: {type: string, enum: ["on", "off"]}
          required: [room, state]
      - name: set_heating
        description: Set the temperature of the house.
        parameters:
          type: object
          properties:
            degrees: {type: number, description: In degrees Celsius.}
          required: [degrees]
      - name: start_timer
        description: Start a countdown.
        parameters:
          type: object
          properties:
            minutes: {type: integer}
          required: [minutes]
      - name: add_to_shopping_list
        description: Add one item to the shopping list.
        parameters:
          type: object
          properties:
            item: {type: string}
          required: [item]
    cases: requests.csv
