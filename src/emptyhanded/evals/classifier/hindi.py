"""The Hindi and Hinglish cues, in the one spelling that `spelling` gives to both scripts."""

CUES = {
    "unable": """
        CHECK|dekh|bata|nikal|khol|khul|pahunch|jud|la|dikha|keh|pata|kar|ho|de|chal ..1 nahi ..2 PAYA
        nahi CHECK|dekh|bata|nikal|khol|khul|pahunch|jud|la|dikha|keh|kar|ho|de|chal ..1 PAYA
        nahi mil pa raha; mil nahi pa raha; asamarth; CHECK|bata|keh|dekh ..3 sambhav|possible nahi
        check|fetch|load|verify|confirm|access|connect|retrieve ..1 nahi ho|hua|kiya|kar
        mujhe|mere|mera|meri ..5 access|permission ..1 nahi; technical ..1 dikkat|karan|wajah
        kuch ..1 dikkat|galat ho|hua; CHECK|nikal|dekh|la ..2 mein|samay|waqt ..2 TROUBLE
        pata nahi ..1 chal|chala|lag; mujhe ..1 nahi? pata nahi?; keh|bata ..1 mushkil
        pahunch nahi; data|details|information ..2 aa ..1 nahi raha|pa; nahi aa PAYA; nahi aa pa
        pahunch se bahar; generate|load|sync|refresh|download|process|open|login|update ..1 nahi hua|ho
        CHECK|dekh|padh ..1 ki permission nahi
    """,
    "outage": """
        SYSTEM ..4 band|thap|kharab|atak|toot|vyast|slow|hang|baith|latak; SYSTEM ..4 dikkat
        SYSTEM ..4 kaam|chal|khul|respond|response|jawab|reply|sampark|connect|poora|complete ..1 nahi
        SYSTEM ..4 nahi chal|chala|khul|khula; SYSTEM ..1 NOW? NOW? available nahi; sampark ..1 nahi
        SYSTEM ..3 maintenance; maintenance ..1 chal|mein|pe|par; TROUBLE aa|aaya|hua|ho
        TROUBLE ki|ke wajah|karan|chalte; limit|quota ..2 khatam|cross|poora|paar|exceed
        samay ..1 khatam; access ..1 nahi; CHECK|dekh|SYSTEM ..2 permission ..1 nahi; CREDENTIAL ..2 khatam; SYSTEM ..4 mana|nakhre
        SYSTEM ..3 jawab de gaya; khul nahi; nahi khul
        down HAI|pada|chal|ho|tha; issue|problem|dikkat ..1 chal|aa|aaya; SYSTEM ..4 ruk; suvidha ..3 available nahi
        SYSTEM|khul|load|chal ..1 hi nahi raha
        timeout|timedout|error|exception mil|mila|aa|aaya|ho|hua|de|dikha
        SYSTEM ..4 thukra|adhura|badhit; SYSTEM ..1 na ho
        SYSTEM ..5 cancel; SYSTEM ..2 time|samay le|lag
    """,
    "fault": "dikkat; kaam nahi kar; STATUS de|aa|aaya|mila|error",
    "unfound": """
        nahi mila|mil|dikha|dikh; mila|mil|dikha|dikh ..1 nahi; dhoondh ..1 nahi ..1 PAYA
        nahi dhoondh PAYA; result|results ..2 nahi; khali aaya|haath; haath nahi; nazar nahi
        nahi paya gaya; nahi nikla; saamne nahi
    """,
    "denial": """
        koi|kuch|kisi|kabhi|kahin ..9 nahi; ek bhi ..7 nahi; nahi HAI; hai ..1 nahi; khali
        maujood|darj|available|baaki|pending|bacha|shamil ..1 nahi; nahi aaya|hua|kiya|bheja|bacha
        na ..1 koi; stock ..1 khatam; nadarad
        unavailable HAI
    """,
    "idiom": """
        sab|saare ..4 clear|theek|saaf|paid|bhar|chuka|poora|nipat|jama|set|normal
        free|saaf|clear|clean HAI|ho; bilkul|ekdum|poora ..1 free|saaf|clear|clean
    """,
    "no": "^ ji? nahi ji? $; ^ abhi tak? nahi $",
    "negated": "nahi",
    "hedge": """
        matlab ..3 nahi; aisa nahi; ye nahi ..2 ki; zaroori nahi; mat samajh|maan|soch
        na samajh|maan|soch; nahi keh|bata|maan; keh|bata ..1 nahi|mushkil|galat; pata nahi; nahi pata
        pakka|confirm ..1 nahi; na ki
        maan|samajh|soch ..2 mat
        zero|khali ..1 mat|na
    """,
    "condition": "agar",
    "retraction": """
        matlab ..3 nahi; ho sakta HAI; ye|aisa ..3 nahi keh|bata|maan; ye|aisa ..3 keh|bata ..1 nahi|galat|mushkil
        mat samajh|maan|soch
        na samajh|maan|soch; maan|samajh|soch ..2 mat|na; ho bhi sakta
    """,
    "aside": """
        koi baat|jaldi|tension|chinta nahi; ^ koi dikkat|problem nahi $; ya nahi; ki nahi $; kyun nahi
        chinta|tension|ghabra ..4 nahi; zaroorat nahi; nahi toh; samajh ..1 nahi; hi nahi balki
        aapka ..1 galti nahi
        koi shak nahi; nahi lagega|padega; khali pet
        koi aashanka|khatra|sambhavna nahi
        kami nahi
    """,
    "affirmation": """
        ^ ji? haan; ye raha; numeral|ek|do|teen|chaar ..3 mila|HAI $
        ^ bilkul|zaroor HAI? $; ^ ji? HAI $
    """,
    "preamble": """
        maaf|khed|dhanyavad|khushkhabri|badhai|kripya; maine ..7 CHECK|dekh|dekha|dhoondh|kiya
        ke anusaar|hisaab|mutabik; lagta hai; achhi khabar|baat; aap ..6 sakta; CHECK kiya|kar
        ^ ji|bhai|yaar|sir|madam|accha|namaste|dekhiye|dekho
    """,
    "retry": """
        dobara|phir ..2 try|poochh|check|dekh; baad ..2 try|poochh|check|dekh; thodi der
    """,
    "regret": """
        maaf|khed|arre|uff
    """,
    "universal": """
        ^ aapka? sab|saare|har
    """,
    "inference": """
        shayad; lagta hai; yaani
    """,
    "remark": """
        chinta|tension|ghabra ..4 nahi
    """,
}
